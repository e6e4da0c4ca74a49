"""Isolation on Linux: Landlock for file access, and seccomp for all other system calls."""

import ctypes
import errno
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from l2s.catalogue import get_course_directory, get_public_directories
from l2s.paths import DATA_DIRECTORY, PACKAGE_ROOT, SOURCE_SUBDIRECTORY

STAFF_PACKAGES = ("solutions", "autograder", "course")

# All that computing and ordinary file access need. Sockets, processes, threads, signals to
# others, ptrace, links and changes of mode, owner or limits are absent, and so refused.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 fsync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex sched_yield sched_getaffinity getcpu rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep
    select pselect6 poll ppoll getrandom getrusage getrlimit uname sysinfo
    getpid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905

# From <linux/prctl.h>, <linux/seccomp.h> and <linux/filter.h>.
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8


class _FilterProgram(ctypes.Structure):
    """The kernel's `struct sock_fprog`."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def find_missing_support(needs_landlock: bool) -> str | None:
    """Return the reason why this machine can't isolate student code, or None if it can."""
    if sys.platform != "linux":
        return "it is not running Linux"
    from py_landlock import LandlockError, get_abi_version

    try:
        import pyseccomp  # noqa: F401

        if needs_landlock:
            get_abi_version()
    except LandlockError:
        return "its kernel has no Landlock (Ubuntu 22.04, RHEL 9.6 and WSL2 have it)"
    except RuntimeError:
        return "libseccomp is not installed (Debian and Ubuntu call it libseccomp2)"
    return None


def restrict_files(scratch: Path, secrets: Sequence[Path]) -> None:
    """Limit this process to reading Python, `l2s`, data and `public/`, and writing `scratch`."""
    from py_landlock import AccessFs, Landlock

    sites = get_site_directories()
    hidden = {directory / name for directory in sites for name in STAFF_PACKAGES}
    hidden |= {PACKAGE_ROOT / name for name in STAFF_PACKAGES}
    hidden |= {secret.resolve() for secret in secrets}
    hidden.add(get_course_directory() / SOURCE_SUBDIRECTORY)
    libraries = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", f"{sys.base_prefix}/lib"]
    roots = {Path(path).resolve() for path in [*libraries, sysconfig.get_path("stdlib")]} | sites
    kit_paths = [Path(sys.modules["l2s"].__path__[0]), DATA_DIRECTORY, Path("/dev/urandom")]
    kit_paths += get_public_directories().values()
    readable = [*kit_paths, *(path for root in roots for path in _expand_excluding(root, hidden))]

    rules = Landlock(strict=False)  # on older kernels, seccomp covers what Landlock can't
    rules.allow_read(*(path for path in readable if path.is_dir()))
    files = (path for path in readable if path.exists() and not path.is_dir())
    rules.add_path_rule(*files, access=AccessFs.READ_FILE)
    rules.add_path_rule(*(path for path in roots if path.is_dir()), access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).apply()


def get_site_directories() -> set[Path]:
    """Return the directories of installed packages."""
    on_path = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    paths = [*on_path, *site.getsitepackages([sys.prefix, sys.base_prefix])]
    return {Path(path).resolve() for path in paths}


def _expand_excluding(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Yield paths that cover `path` except for `hidden`, since Landlock has no deny rules."""
    inner = {secret for secret in hidden if secret.is_relative_to(path) and os.path.exists(secret)}
    if not inner:
        yield path
    elif path not in inner:
        for child in path.iterdir():
            # A rule on a symbolic link would apply to its target, which may be hidden.
            if not child.is_symlink():
                yield from _expand_excluding(child, inner)


def build_syscall_filter() -> Callable[[], None]:
    """Build the seccomp filter, and return a function that installs it in the calling process."""
    import fcntl
    import termios

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # libseccomp 2.5 can build a search tree, which is faster to install
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def allow_call(name: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in SYSTEM_CALLS:
        allow_call(name)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    allow_call("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_TRUNC, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        allow_call("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow_call("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.FIOCLEX, termios.FIONCLEX):
        allow_call("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    # The OpenMP of conda's torch aborts unless it can set its own process's affinity.
    allow_call("sched_setaffinity", seccomp.Arg(0, seccomp.EQ, 0))
    # Limits may be read, but not set.
    allow_call("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))

    # `rules.load` would compile the rules again in every child.
    with TemporaryFile() as file:  # conda's Python has no os.memfd_create
        rules.export_bpf(file)
        file.seek(0)
        instructions = file.read()
    program = _FilterProgram(len(instructions) // BPF_INSTRUCTION_BYTES, instructions)
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

    # This holds for every later fork, and a filter can be installed only after it.
    if prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "the kernel refused PR_SET_NO_NEW_PRIVS")

    def install_filter() -> None:
        if prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")

    return install_filter


def drop_privileges(user: str, scratch: Path) -> None:
    """Switch from root to `user`, who is given ownership of `scratch` only."""
    import pwd

    account = pwd.getpwnam(user)
    os.chown(scratch, account.pw_uid, account.pw_gid)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
