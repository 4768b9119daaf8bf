//! Measures `dream serve` through HTTP, on loopback: `cargo bench --bench server`. It takes about two minutes, or
//! less with a number of seconds for the load: `cargo bench --bench server -- 5`.

#[path = "../tests/it/served.rs"]
mod served;

use std::thread;
use std::time::{Duration, Instant};

use served::{Client, Served, kill_under_load};

const MEMORIES: usize = 10_000;
const SESSIONS: usize = 100;
const TURNS: usize = 40;
const CLIENTS: usize = 32;
const KILLS: usize = 50;
const DREAM_INTERVAL: Duration = Duration::from_secs(2);

fn main() {
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(60);
    let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let served = Served::start(data.path(), &[]);
    let client = served.client();
    let (store, sessions) = fill(&served);

    let mut times: Vec<_> = (0..5).map(|_| time_dream(&client, &store, &sessions)).collect();
    times.sort();
    println!(
        "a dream over {MEMORIES} memories and {SESSIONS} sessions: median {:.0?}, slowest {:.0?}",
        times[2], times[4]
    );

    let deadline = Instant::now() + Duration::from_secs(seconds);
    let (tallies, dreams) = thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|_| scope.spawn(|| load(&served.client(), deadline))).collect();
        let mut dreams = 0;
        while Instant::now() < deadline {
            thread::sleep(DREAM_INTERVAL.saturating_sub(time_dream(&client, &store, &sessions)));
            dreams += 1;
        }
        (clients.into_iter().map(|client| client.join().unwrap()).collect::<Vec<_>>(), dreams)
    });
    let mut reads: Vec<_> = tallies.iter().flat_map(|tally| &tally.reads).collect();
    reads.sort();
    let writes = || tallies.iter().flat_map(|tally| &tally.writes);
    let lost = writes().filter(|(route, content)| !client.holds(route, content)).count();
    let errors: usize = tallies.iter().map(|tally| tally.errors).sum();
    println!("{CLIENTS} clients for {seconds} s, beside {dreams} such dreams: {errors} errors");
    println!("  {} writes, {lost} lost", writes().count());
    println!(
        "  {} reads, median {:.1?}, 99th percentile {:.1?}",
        reads.len(),
        reads[reads.len() / 2],
        reads[reads.len() * 99 / 100]
    );
    drop(served);

    let (acknowledged, lost_to_kills) = kill_under_load(data.path(), KILLS);
    println!("{KILLS} kills under load: {acknowledged} acknowledged writes, {lost_to_kills} lost");
    assert_eq!((errors, lost, lost_to_kills), (0, 0, 0));
}

/// A store in which a tenth of the memories repeat a note and a tenth update one, and sessions about the same things.
fn fill(served: &Served) -> (String, Vec<String>) {
    let client = served.client();
    let store = client.store();
    let notes = |number: usize| {
        let service = number - usize::from(number % 5 == 4);
        let port = 2000 + if number % 10 == 4 { service } else { number };
        format!(
            "- The worker-{service} service runs on port {port}.\n- Team {number} keeps its runbook in docs/{number}.md.\n"
        )
    };
    thread::scope(|scope| {
        for first in 0..CLIENTS {
            let (client, store) = (served.client(), &store);
            scope.spawn(move || {
                for number in (first..MEMORIES).step_by(CLIENTS) {
                    client.write(store, &format!("/notes/{number}.md"), &notes(number)).unwrap();
                }
            });
        }
    });
    let turn = |session, turn| match turn {
        0 => format!("Remember that the worker-{session} service now runs on port 9{session:03}."),
        _ => format!("Can you find out why job {turn} of worker-{session} returns an empty list?"),
    };
    let session = |session| client.session(&(0..TURNS).map(|number| turn(session, number)).collect::<Vec<_>>());
    (store, (0..SESSIONS).map(session).collect())
}

fn time_dream(client: &Client, store: &str, sessions: &[String]) -> Duration {
    let started = Instant::now();
    let dream = client.wait_out(&client.dream(store, sessions), &["pending", "running"]);
    assert_eq!(dream["status"], "completed", "{dream}");
    started.elapsed()
}

#[derive(Default)]
struct Tally {
    /// The route and content of each memory.
    writes: Vec<(String, String)>,
    reads: Vec<Duration>,
    errors: usize,
}

/// Writes a memory and reads it and two earlier ones back, without a pause.
fn load(client: &Client, deadline: Instant) -> Tally {
    let (mut tally, mut store) = (Tally::default(), String::new());
    for number in (0..).take_while(|_| Instant::now() < deadline) {
        if number % MEMORIES == 0 {
            store = client.store();
        }
        let content = format!("- Note {number} of {store}.\n").repeat(8);
        match client.write(&store, &format!("/{number}.md"), &content) {
            Ok(route) => tally.writes.push((route, content)),
            Err(_) => tally.errors += 1,
        }
        let last = tally.writes.len().saturating_sub(1);
        for (route, content) in [last, last / 2, last / 3].iter().filter_map(|&index| tally.writes.get(index)) {
            let started = Instant::now();
            tally.errors += usize::from(!client.holds(route, content));
            tally.reads.push(started.elapsed());
        }
    }
    tally
}
