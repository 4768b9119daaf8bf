//! Downloads, from a hub on loopback. The engines are tested through the program, in the workspace's `tests/`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use dream_models::{Error, File, Hub, Listing, Shelf};

/// Of `abc`.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const CUT_SHORT: &str = "200 OK\r\ncontent-length: 3\r\n\r\na";

/// Gives each reply to one request, and then the heads of the requests.
fn hub(replies: [&'static str; 2]) -> (Hub, std::thread::JoinHandle<[String; 2]>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |reply| {
        let (mut stream, _) = listener.accept().unwrap();
        let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        write!(stream, "HTTP/1.1 {reply}").unwrap();
        head
    };
    (Hub { address, token: None, timeout: Duration::from_secs(60) }, std::thread::spawn(move || replies.map(answer)))
}

#[test]
fn a_broken_download_goes_on_whether_or_not_the_hub_takes_ranges() {
    for rest in ["206 Partial\r\ncontent-length: 2\r\n\r\nbc", "200 OK\r\ncontent-length: 3\r\n\r\nabc"] {
        let files = vec![File { name: "weights".into(), bytes: 3, sha256: SHA256.into() }];
        let listing = Listing { repository: "lab/tiny".into(), revision: "f00d".into(), licence: "MIT".into(), files };
        let (folder, (hub, server)) = (tempfile::tempdir().unwrap(), hub([CUT_SHORT, rest]));
        let shelf = Shelf::HubCache(folder.path().into());
        assert!(matches!(shelf.find(&listing), Err(Error::Missing(_))));

        shelf.fetch(&hub, &listing, &listing.files[0], &|_| {}).unwrap();
        let [first, second] = server.join().unwrap();
        assert!(first.starts_with("GET /lab/tiny/resolve/f00d/weights ") && second.contains("range: bytes=1-"));
        assert_eq!(shelf.read(&listing, "weights").unwrap(), b"abc");

        std::fs::write(folder.path().join("models--lab--tiny/snapshots/f00d/weights"), "abd").unwrap();
        assert!(matches!(shelf.read(&listing, "weights"), Err(Error::Altered(_))));
    }
}
