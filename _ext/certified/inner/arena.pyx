"""Memory for a cache whose entries are never freed one by one."""

cimport cython

from slep._ext.core.workspace cimport Workspace
from slep._ext.tuning cimport ARENA_SPARE_BYTES


@cython.final
cdef class Arena(Workspace):
    """Pieces are taken one after the other. When it is full, it starts again empty.

    `earlier` counts the bytes of the full chunks that `extend` has kept.
    """

    cdef bint make_room(self, Py_ssize_t more, Py_ssize_t afresh) except -1 nogil:
        """Ensure room for `more` bytes, or else empty it, with room for `afresh`, and say so."""
        if self.memory and self.used + more <= self.capacity:
            return False
        self.used = 0
        if not self.memory or self.earlier or 1.2 * afresh > self.capacity:
            with gil:
                self.owned.clear()
                self.earlier = 0
                self.capacity = afresh + min(3 * afresh, max(afresh // 2, ARENA_SPARE_BYTES))
                self.memory = <char*> self.reserve(self.capacity)
        return True

    cdef bint extend(self, Py_ssize_t more, Py_ssize_t afresh) except -1 nogil:
        """The same, but it adds a chunk while most of its pieces are still wanted."""
        if self.used + more <= self.capacity or self.earlier + self.used + more > 1.3 * afresh:
            return self.make_room(more, afresh)
        self.earlier += self.used
        self.used, self.capacity = 0, more + max(afresh // 4, min(3 * afresh, ARENA_SPARE_BYTES))
        with gil:
            self.memory = <char*> self.reserve(self.capacity)
        return False

    cdef int reset(self, Py_ssize_t room) except -1 nogil:
        """Empty it, with room for so many bytes."""
        self.used = 0
        self.make_room(room, room)
        return 0

    cdef void* take_all(self, Py_ssize_t size) except NULL nogil:
        """Empty it, and take one piece."""
        self.reset(size + 64)
        return self.take(size)

    cdef void* take(self, Py_ssize_t size) noexcept nogil:
        self.used += in_lines(size)
        return self.memory + self.used - in_lines(size)
