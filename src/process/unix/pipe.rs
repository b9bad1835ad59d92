//! Pipes, and non-blocking I/O on them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Write};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

const MIN_REFILL_DELAY: Duration = Duration::from_micros(500);
/// Bounds how long a reader that speeds up can wait at an empty pipe.
const MAX_REFILL_DELAY: Duration = Duration::from_millis(4);

/// Returns the read end, then the write end.
pub fn create_pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// A signal interrupts the wait, which then returns like a timeout.
pub(super) fn poll_descriptors(descriptors: &mut [PollFd], timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout.min(Duration::from_hours(1))).map_err(io::Error::other)?;
    match rustix::event::poll(descriptors, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Writes chunks to a non-blocking pipe, then closes it.
pub struct PipeWriter<'a> {
    pipe: Option<File>,
    remaining: Vec<IoSlice<'a>>,
    /// Set if the chunks exceed the pipe's capacity, on the platforms that support it.
    refill_timer: Option<RefillTimer>,
}

impl<'a> PipeWriter<'a> {
    pub fn new(pipe: File, chunks: &'a [Cow<str>]) -> Self {
        let byte_count = chunks.iter().map(|chunk| chunk.len()).sum();
        let capacity = grow_pipe(&pipe, byte_count);
        PipeWriter {
            pipe: Some(pipe),
            remaining: chunks.iter().map(|chunk| IoSlice::new(chunk.as_bytes())).collect(),
            refill_timer: capacity.filter(|capacity| byte_count > *capacity).and_then(RefillTimer::new),
        }
    }

    /// Returns `None` once the pipe is closed.
    pub(super) fn to_poll_descriptor(&self) -> Option<PollFd<'_>> {
        let pipe = self.pipe.as_ref()?;
        Some(match &self.refill_timer {
            Some(timer) if timer.is_armed => PollFd::new(&timer.descriptor, PollFlags::IN),
            _ => PollFd::new(pipe, PollFlags::OUT),
        })
    }

    /// Writes as much as the pipe accepts without blocking.
    pub(super) fn write_available(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        let mut remaining = &mut self.remaining[..];
        let mut written_byte_count = 0;
        while !remaining.is_empty() {
            match pipe.write_vectored(remaining) {
                Ok(byte_count) => {
                    IoSlice::advance_slices(&mut remaining, byte_count);
                    written_byte_count += byte_count;
                }
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    self.remaining = remaining.to_vec();
                    if let Some(timer) = &mut self.refill_timer {
                        timer.schedule_refill(written_byte_count);
                    }
                    return;
                }
                // EPIPE is not an error, since a hook need not read its input.
                Err(_) => break,
            }
        }
        self.pipe = None;
        self.refill_timer = None;
    }
}

/// A larger buffer means fewer context switches. Returns the new capacity if the pipe has grown.
#[cfg(target_os = "linux")]
fn grow_pipe(pipe: &File, byte_count: usize) -> Option<usize> {
    const DEFAULT_PIPE_BYTES: usize = 64 * 1024;
    let capacity = byte_count.min(crate::limits::MIB);
    (capacity > DEFAULT_PIPE_BYTES).then(|| rustix::pipe::fcntl_setpipe_size(pipe, capacity).ok())?
}

#[cfg(not(target_os = "linux"))]
fn grow_pipe(_pipe: &File, _byte_count: usize) -> Option<usize> {
    None
}

/// A full pipe wakes its writer after every `read`, at the reader's expense. For a slow reader, the writer instead
/// polls this timer, which expires when the pipe is estimated to be half empty.
struct RefillTimer {
    descriptor: OwnedFd,
    pipe_capacity: usize,
    last_write_time: Option<Instant>,
    /// False until the reader's first `read`, since its startup time does not predict its throughput.
    has_reader_started: bool,
    is_armed: bool,
}

impl RefillTimer {
    fn new(pipe_capacity: usize) -> Option<Self> {
        let descriptor = create_timer()?;
        Some(RefillTimer {
            descriptor,
            pipe_capacity,
            last_write_time: None,
            has_reader_started: false,
            is_armed: false,
        })
    }

    /// The pipe has just become full after accepting `written_byte_count` bytes.
    fn schedule_refill(&mut self, written_byte_count: usize) {
        self.is_armed = false;
        if written_byte_count == 0 {
            return;
        }
        let Some(previous_write_time) = self.last_write_time.replace(Instant::now()) else { return };
        if std::mem::replace(&mut self.has_reader_started, true) {
            let delay =
                previous_write_time.elapsed().mul_f64(self.pipe_capacity as f64 / 2.0 / written_byte_count as f64);
            self.is_armed = written_byte_count < self.pipe_capacity / 2
                && delay >= MIN_REFILL_DELAY
                && arm_timer(&self.descriptor, delay.min(MAX_REFILL_DELAY));
        }
    }
}

cfg_select! {
    target_os = "linux" => {
        use rustix::time::{Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags};

        fn create_timer() -> Option<OwnedFd> {
            rustix::time::timerfd_create(TimerfdClockId::Monotonic, TimerfdFlags::CLOEXEC).ok()
        }

        /// Also clears an earlier expiration. Returns whether it succeeded.
        fn arm_timer(timer: &OwnedFd, delay: Duration) -> bool {
            let Ok(it_value) = Timespec::try_from(delay) else { return false };
            let schedule = Itimerspec { it_interval: Timespec::default(), it_value };
            rustix::time::timerfd_settime(timer, TimerfdTimerFlags::empty(), &schedule).is_ok()
        }
    }
    _ => {
        fn create_timer() -> Option<OwnedFd> {
            None
        }

        fn arm_timer(_timer: &OwnedFd, _delay: Duration) -> bool {
            false
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::limits::MIB;

    #[test]
    fn a_slow_reader_receives_every_byte() {
        let chunks: [Cow<str>; 2] = ["a".repeat(MIB).into(), "bc".repeat(MIB / 4).into()];
        let (mut reader, pipe) = create_pipe().unwrap();
        rustix::io::ioctl_fionbio(&pipe, true).unwrap();
        let mut writer = PipeWriter::new(pipe, &chunks);
        let mut received = Vec::new();
        let mut was_timer_armed = false;
        writer.write_available();
        while let Some(descriptor) = writer.to_poll_descriptor() {
            (&mut reader).take(8192).read_to_end(&mut received).unwrap();
            std::thread::sleep(Duration::from_micros(100));
            let mut descriptors = [descriptor];
            poll_descriptors(&mut descriptors, Duration::from_secs(30)).unwrap();
            assert!(!descriptors[0].revents().is_empty());
            writer.write_available();
            was_timer_armed |= writer.refill_timer.as_ref().is_some_and(|timer| timer.is_armed);
        }
        reader.read_to_end(&mut received).unwrap();
        assert!(received == chunks.concat().as_bytes());
        assert_eq!(was_timer_armed, cfg!(target_os = "linux"));
    }
}
