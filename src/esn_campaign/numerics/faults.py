"""Tell a fault of the machine from a fault of the model. Only the second is a result."""

import errno

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN)
_BROKEN = (errno.EIO, errno.ESTALE, errno.EROFS, errno.EFBIG)


class MachineError(OSError):
    """Cells could not be computed here, for a cause that says nothing about the model."""


def is_machine_fault(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (*_EXHAUSTED, *_BROKEN):
        return True
    return isinstance(error, MemoryError | MachineError)
