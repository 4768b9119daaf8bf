//! Runs a shell command within limits of time and output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::Command;
#[cfg(unix)]
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::HookError;

/// Bytes that a program may print on each stream: room for some hundred thousand proposals.
pub(super) const MOST_OUTPUT: u64 = 64 << 20;
/// Bytes from the end of its standard error that are shown when it fails.
const COMPLAINT_LENGTH: u64 = 2000;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// What `command` prints when it reads `input`.
///
/// Its streams are unnamed files, not pipes, so a program that reads late, or leaves a child behind, blocks nothing.
pub(super) fn run(command: &str, input: File, timeout: Duration) -> Result<Vec<u8>, HookError> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let group = Group::new()?;
    let mut child =
        group.shell(command).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        let failure = match status {
            _ if output.metadata()?.len().max(errors.metadata()?.len()) > MOST_OUTPUT => HookError::TooMuchOutput,
            Some(status) if status.success() => {
                group.release();
                return Ok(last_bytes(output, MOST_OUTPUT)?);
            }
            Some(status) => {
                let complaint = String::from_utf8_lossy(&last_bytes(errors, COMPLAINT_LENGTH)?).into_owned();
                return Err(HookError::Failed { status, complaint: printable(&dream_secrets::mask(&complaint)) });
            }
            None if started.elapsed() > timeout => HookError::TimedOut(timeout),
            None => {
                std::thread::sleep(POLL_INTERVAL);
                continue;
            }
        };
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        return Err(failure);
    }
}

fn last_bytes(mut file: File, length: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text on one line after a colon, without the characters that steer a terminal.
fn printable(text: &str) -> String {
    let words: Vec<_> = text
        .split(|character: char| character.is_control() || character == ' ')
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { String::new() } else { format!(": {}", words.join(" ")) }
}

/// A process group that is killed, with all that the hook started, unless it is released first.
///
/// Its leader waits on a pipe from this process, so the group also ends if this process is interrupted or killed.
#[cfg(unix)]
struct Group(Child);

#[cfg(unix)]
impl Group {
    fn new() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let mut leader = Command::new("sh");
        leader.args(["-c", "read released || kill -s KILL 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn shell(&self, command: &str) -> Command {
        use std::os::unix::process::CommandExt;

        let mut shell = Command::new("sh");
        shell.args(["-c", command]).process_group(self.0.id().cast_signed());
        shell
    }

    /// Lets a server that the hook started live on.
    fn release(mut self) {
        // A leader that is gone kills nothing either.
        let _ = self.0.stdin.as_mut().map(|pipe| io::Write::write_all(pipe, b"\n"));
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

/// Windows passes Ctrl-C on to children by itself.
#[cfg(windows)]
struct Group;

#[cfg(windows)]
impl Group {
    fn new() -> io::Result<Self> {
        Ok(Self)
    }

    fn shell(&self, command: &str) -> Command {
        use std::os::windows::process::CommandExt;

        let mut shell = Command::new("cmd");
        shell.arg("/C").raw_arg(command);
        shell
    }

    fn release(self) {}
}
