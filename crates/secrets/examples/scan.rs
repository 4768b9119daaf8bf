//! Lists the secrets in files, and times the search: `cargo run --release -p agent-dream-secrets --example scan FILE…`

use std::time::{Duration, Instant};

fn main() -> std::io::Result<()> {
    let (mut bytes, mut time) = (0, Duration::ZERO);
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        let is_json = path.ends_with(".json") || path.ends_with(".jsonl");
        let start = Instant::now();
        let secrets = if is_json { dream_secrets::find_in_json(&text) } else { dream_secrets::find(&text) };
        (bytes, time) = (bytes + text.len(), time + start.elapsed());
        for secret in secrets {
            println!("{path}\t{}\t{}\t{}", secret.span.start, secret.span.end, secret.kind);
        }
    }
    eprintln!("{bytes} bytes in {time:.1?}: {:.2} GB/s", bytes as f64 / time.as_secs_f64() / 1e9);
    Ok(())
}
