//! `posix_spawn`, whose cost, unlike that of `fork`, does not grow with the host's memory.
//!
//! `std::process::Command` forks if a child needs more than three descriptors, as a warm process does.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::process::Pid;

use crate::model::Variable;
use crate::system::environment::Environment;

pub struct SpawnSpec<'a> {
    pub program: &'a Path,
    pub argv: &'a [String],
    pub env: &'a Environment,
    pub cwd: &'a Path,
}

impl SpawnSpec<'_> {
    /// Starts the program in a new process group. `descriptors` become its descriptors 0, 1, 2 and so on.
    pub fn spawn_process(&self, variables: &[Variable], descriptors: &[BorrowedFd]) -> io::Result<Pid> {
        let program = CString::new(self.program.as_os_str().as_bytes())?;
        let cwd = CString::new(self.cwd.as_os_str().as_bytes())?;
        let argv = self.argv.iter().map(|word| CString::new(&**word)).collect::<Result<Vec<_>, _>>()?;
        let call_variables = variables.iter().map(|variable| (&*variable.name, &*variable.value));
        let entries =
            self.env.iter().chain(call_variables).map(|(name, value)| CString::new([name, "=", value].concat()));
        let envp = entries.collect::<Result<Vec<_>, _>>()?;

        let mut actions = FileActions::new()?;
        let descriptor_count = RawFd::try_from(descriptors.len()).map_err(io::Error::other)?;
        let mut duplicates = Vec::new();
        for (target, descriptor) in (0..).zip(descriptors) {
            let mut source = descriptor.as_raw_fd();
            // A source below `descriptor_count` could be overwritten by an earlier `dup2`.
            if source < descriptor_count {
                source =
                    duplicates.push_mut(rustix::io::fcntl_dupfd_cloexec(descriptor, descriptor_count)?).as_raw_fd();
            }
            actions.add_dup2(source, target)?;
        }
        actions.add_chdir(&cwd)?;
        let attributes = SpawnAttributes::new()?;

        let argv_pointers = to_pointer_array(&argv);
        let envp_pointers = to_pointer_array(&envp);
        let mut pid = 0;
        // SAFETY: both structures are initialized, and each pointer is to a terminated string or array that outlives
        // the call.
        check_status(unsafe {
            libc::posix_spawn(
                &raw mut pid,
                program.as_ptr(),
                &raw const *actions.0,
                &raw const *attributes.0,
                argv_pointers.as_ptr(),
                envp_pointers.as_ptr(),
            )
        })?;
        Pid::from_raw(pid).ok_or_else(|| io::Error::other("posix_spawn returned no pid"))
    }
}

/// Boxed, since POSIX does not promise that the structure can be moved.
struct FileActions(Box<libc::posix_spawn_file_actions_t>);

impl FileActions {
    fn new() -> io::Result<Self> {
        let mut actions = Box::new_uninit();
        // SAFETY: the pointer is valid for writes, and a successful call initializes the structure.
        unsafe {
            check_status(libc::posix_spawn_file_actions_init(actions.as_mut_ptr()))?;
            Ok(FileActions(actions.assume_init()))
        }
    }

    fn add_dup2(&mut self, source: RawFd, target: RawFd) -> io::Result<()> {
        // SAFETY: the structure is initialized.
        check_status(unsafe { libc::posix_spawn_file_actions_adddup2(&raw mut *self.0, source, target) })
    }

    fn add_chdir(&mut self, directory: &CStr) -> io::Result<()> {
        // SAFETY: the structure is initialized, and the call copies the string.
        check_status(unsafe { libc::posix_spawn_file_actions_addchdir_np(&raw mut *self.0, directory.as_ptr()) })
    }
}

impl Drop for FileActions {
    fn drop(&mut self) {
        // SAFETY: the structure is initialized and is not used afterwards.
        unsafe { libc::posix_spawn_file_actions_destroy(&raw mut *self.0) };
    }
}

struct SpawnAttributes(Box<libc::posix_spawnattr_t>);

impl SpawnAttributes {
    /// Requests a new process group and resets all signals, since a child would inherit that Node ignores SIGPIPE.
    fn new() -> io::Result<Self> {
        const FLAGS: c_int = libc::POSIX_SPAWN_SETPGROUP | libc::POSIX_SPAWN_SETSIGDEF | libc::POSIX_SPAWN_SETSIGMASK;
        let mut attributes = Box::new_uninit();
        let mut signals = MaybeUninit::uninit();
        // SAFETY: each structure is initialized by the first call that receives it.
        unsafe {
            check_status(libc::posix_spawnattr_init(attributes.as_mut_ptr()))?;
            let mut attributes = SpawnAttributes(attributes.assume_init());
            libc::sigfillset(signals.as_mut_ptr());
            check_status(libc::posix_spawnattr_setsigdefault(&raw mut *attributes.0, signals.as_ptr()))?;
            libc::sigemptyset(signals.as_mut_ptr());
            check_status(libc::posix_spawnattr_setsigmask(&raw mut *attributes.0, signals.as_ptr()))?;
            check_status(libc::posix_spawnattr_setflags(&raw mut *attributes.0, FLAGS as libc::c_short))?;
            Ok(attributes)
        }
    }
}

impl Drop for SpawnAttributes {
    fn drop(&mut self) {
        // SAFETY: the structure is initialized and is not used afterwards.
        unsafe { libc::posix_spawnattr_destroy(&raw mut *self.0) };
    }
}

/// The array is null-terminated.
fn to_pointer_array(strings: &[CString]) -> Vec<*mut c_char> {
    strings.iter().map(|string| string.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
}

/// The `posix_spawn` functions return an error number instead of setting `errno`.
fn check_status(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status)) }
}
