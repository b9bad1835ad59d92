"""Clones this process for each run. Linux only.

`os.fork` would make this process the hook's parent: the hook would see another parent id, and its exit status would be
lost if this process were killed. With CLONE_PARENT, a fork is a child of the host like any other hook.
"""

from __future__ import annotations

import os
import stat
import sys

CONTROL_FD = 7
# Standard input, output and error, the request pipe and the status pipe.
FORK_DESCRIPTOR_COUNT = 5
INTEGER_BYTES = 4
CLONE_SYSCALL_NUMBERS = {"x86_64": 56, "aarch64": 220}
CLONE_PARENT = 0x8000
CLONE_CHILD_CLEARTID = 0x200000
CLONE_CHILD_SETTID = 0x1000000
SIGCHLD = 17
PR_GET_TID_ADDRESS = 40
# The request for a fork that is to copy its memory ahead.
PREFAULT_REQUEST = b"P"
# In a burst, the job arrives sooner, and copying every page would only delay it.
PREFAULT_DELAY_SECONDS = 0.005
MADV_POPULATE_READ = 22
MADV_POPULATE_WRITE = 23


def create_server() -> ForkServer | None:
    """Returns None, with the control socket closed, if the runner passed no socket or this process cannot be cloned."""
    try:
        if stat.S_ISSOCK(os.fstat(CONTROL_FD).st_mode):
            return ForkServer()
    except (ImportError, AttributeError, KeyError, OSError):
        pass
    os.close(CONTROL_FD)
    return None


class ForkServer:
    def __init__(self) -> None:
        import _socket
        import ctypes
        import select
        import threading

        # A PyDLL holds the interpreter lock during its calls.
        self.library = ctypes.PyDLL(None)
        self.before_fork = self.library.PyOS_BeforeFork
        self.after_fork_in_parent = self.library.PyOS_AfterFork_Parent
        self.after_fork_in_child = self.library.PyOS_AfterFork_Child

        # As in `fork`, the kernel must update glibc's copy of the thread id. Other C libraries keep it elsewhere.
        thread_id = ctypes.POINTER(ctypes.c_int)()
        self.library.prctl(PR_GET_TID_ADDRESS, ctypes.byref(thread_id), None, None, None)
        is_single_threaded = len(os.listdir("/proc/self/task")) == 1
        if not thread_id or thread_id[0] != os.getpid() or not is_single_threaded or sys.maxsize < 2**32:
            raise OSError("the process cannot be cloned")
        flags = CLONE_PARENT | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD
        syscall_number = CLONE_SYSCALL_NUMBERS[os.uname().machine]
        # The child's thread id is the fourth argument on x86-64, and the fifth on arm64. The other is ignored.
        self.clone_arguments = (ctypes.c_long(syscall_number), ctypes.c_long(flags), None, None, thread_id, thread_id)
        self.call_kernel = self.library.syscall
        self.advise_memory = self.library.madvise
        self.advise_memory.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
        self.select = select.select
        self.main_thread = threading.main_thread()

        self.ancillary_bytes = _socket.CMSG_SPACE(FORK_DESCRIPTOR_COUNT * INTEGER_BYTES)
        self.control = _socket.socket(fileno=CONTROL_FD)
        self.descriptors: list[int] = []
        self.request = b""

    def wait_for_fork_request(self) -> bool:
        """Returns False once the runner has closed the control socket."""
        self.request, messages, _, _ = self.control.recvmsg(1, self.ancillary_bytes)
        if not messages:
            self.control.close()
            return False
        self.descriptors = memoryview(messages[0][2]).cast("i").tolist()
        return True

    def fork_process(self) -> bool:
        """Returns True in the fork, which has the descriptors of the request. An error exits the server."""
        descriptors = self.descriptors
        if len(descriptors) != FORK_DESCRIPTOR_COUNT:
            os._exit(1)
        self.before_fork()
        pid = self.call_kernel(*self.clone_arguments)
        if pid < 0:
            os._exit(1)
        if pid == 0:
            os.setpgid(0, 0)
            # The fork replies itself, so that the runner learns of it even if the server is killed.
            self.control.send(os.getpid().to_bytes(INTEGER_BYTES, sys.byteorder))
            self.control.close()
            self.after_fork_in_child()
            # Python does not update this in every version.
            self.main_thread._native_id = os.getpid()  # type: ignore[attr-defined]
            for target, descriptor in enumerate(descriptors):
                os.dup2(descriptor, target)
        else:
            self.after_fork_in_parent()
        for descriptor in descriptors:
            os.close(descriptor)
        return bool(pid == 0)

    def prefault_memory(self, request_fd: int) -> None:
        """Page faults take half of a small hook's time in a fork, so it takes them while no job request has arrived."""
        if self.request != PREFAULT_REQUEST or self.select([request_fd], [], [], PREFAULT_DELAY_SECONDS)[0]:
            return
        with open("/proc/self/maps", "rb") as maps:
            mappings = maps.readlines()
        for mapping in mappings:
            address_range, permissions, _ = mapping.split(b" ", 2)
            is_written = permissions == b"rw-p"
            if is_written or b"python" in mapping.rpartition(b"/")[2]:
                if self.select([request_fd], [], [], 0)[0]:
                    return
                start, end = (int(address, 16) for address in address_range.split(b"-"))
                # An error, as before Linux 5.14, costs only speed.
                self.advise_memory(start, end - start, MADV_POPULATE_WRITE if is_written else MADV_POPULATE_READ)
