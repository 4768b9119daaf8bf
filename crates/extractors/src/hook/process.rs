//! Runs a shell command within limits of time and output.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, Command};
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
    let mut child = shell(command).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        let failure = match status {
            _ if output.metadata()?.len().max(errors.metadata()?.len()) > MOST_OUTPUT => HookError::TooMuchOutput,
            Some(status) if status.success() => return Ok(last_bytes(output, MOST_OUTPUT)?),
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
            kill(&mut child)?;
            child.wait()?;
        }
        return Err(failure);
    }
}

fn last_bytes(mut file: File, length: u64) -> std::io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Each line on a new, indented line, without the characters that steer a terminal.
fn printable(text: &str) -> String {
    text.trim()
        .lines()
        .flat_map(|line| "\n  ".chars().chain(line.chars().filter(|character| !character.is_control())))
        .collect()
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;

    let mut shell = Command::new("sh");
    // A group of its own lets a timeout end the programs that the shell started.
    shell.arg("-c").arg(command).process_group(0);
    shell
}

#[cfg(unix)]
fn kill(child: &mut Child) -> std::io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};

    kill_process_group(Pid::from_child(child), Signal::KILL).or_else(|_| child.kill())
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(command);
    shell
}

#[cfg(windows)]
fn kill(child: &mut Child) -> std::io::Result<()> {
    child.kill()
}
