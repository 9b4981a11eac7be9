"""Groups that may overlap, as sets of cells: the features that lie in the very same groups.

A sum of norms sees only the length of x on each cell, and its proximal step shortens a cell as a
whole. So two groups that share a thousand features cost as little as two that share one.
"""

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.tuning cimport DROPPING_ROUNDS

# Groups may share positions in `members`, so a short table can ask for any amount of work.
cdef double MOST_MEMBERS = 5e8


cdef class Cover(Workspace):
    cdef Py_ssize_t drop(
        self, Group** groups, Py_ssize_t count, double tau, double* u
    ) except -1 nogil:
        """Set u to 0 on each group with ‖u_i‖ ≤ tau·weight until none is left; count the others.

        They move to the front of `groups`, in order, with their lengths set.
        """
        cdef Py_ssize_t g, kept, rounds = 0
        cdef bint changed = True
        cdef double due = 0
        cdef Group* group
        while changed:
            if rounds > 1:
                poll_interrupt(&due)
            changed, kept = False, 0
            for g in range(count):
                group = groups[g]
                group.length = length_on(group, u)
                if not group.length <= tau * group.weight:
                    groups[kept] = group
                    kept += 1
                elif group.length > 0:
                    fill_on(group, u, 0)
                    changed = True
            count = kept
            rounds += 1
            if changed and rounds >= DROPPING_ROUNDS:
                self.follow_drops(groups, count, tau, u)
        return count

    cdef int follow_drops(
        self, Group** groups, Py_ssize_t count, double tau, double* u
    ) except -1 nogil:
        """Set u to 0 as `drop` does, but read a group again only when it has lost enough."""
        cdef Py_ssize_t g, i, cell, waiting = 0
        cdef Group* group
        if self.starts == NULL:
            with gil:
                self.list_holders()
        for g in range(self.count):
            self.room[g] = INFINITY
        for g in range(count):
            waiting = try_drop(self, groups[g], tau, u, waiting)
        while waiting:
            waiting -= 1
            cell = self.emptied[waiting]
            for i in range(self.starts[cell], self.starts[cell + 1]):
                g = self.holders[i]
                group = &self.groups[g]
                if self.room[g] < INFINITY:
                    self.room[g] -= (self.lost[cell] / group.length) ** 2
                    if not self.room[g] > 0:
                        waiting = try_drop(self, group, tau, u, waiting)
        return 0

    cdef int list_holders(self) except -1:
        cdef Py_ssize_t g, i, cell
        cdef Py_ssize_t* starts = self.integers(self.cells + 1)
        memset(starts, 0, (self.cells + 1) * sizeof(Py_ssize_t))
        for g in range(self.count):
            for i in range(self.groups[g].size):
                starts[self.groups[g].members[i]] += 1
        for cell in range(self.cells):
            starts[cell + 1] += starts[cell]
        self.holders, self.emptied = self.integers(starts[self.cells]), self.integers(self.cells)
        self.room, self.lost = self.doubles(self.count), self.doubles(self.cells)
        for g in range(self.count):
            for i in range(self.groups[g].size):
                cell = self.groups[g].members[i]
                starts[cell] -= 1
                self.holders[starts[cell]] = g
        self.starts = starts
        return 0


cdef Py_ssize_t try_drop(
    Cover cover, Group* group, double tau, double* u, Py_ssize_t waiting
) noexcept nogil:
    """Drop the group and add its cells to those waiting, or note the room that it has.

    That is the share of its squared length that it can lose and stay, less a margin for rounding.
    """
    cdef Py_ssize_t i, cell
    cdef double* room = &cover.room[group - cover.groups]
    group.length = length_on(group, u)
    if not group.length <= tau * group.weight:
        room[0] = 1 - 1e-12 - (tau * group.weight / group.length) ** 2
        return waiting
    room[0] = INFINITY
    for i in range(group.size):
        cell = group.members[i]
        if u[cell] > 0:
            cover.emptied[waiting], cover.lost[cell], u[cell] = cell, u[cell], 0
            waiting += 1
    return waiting


cdef struct Cell:
    Py_ssize_t size
    Py_ssize_t source  # the cell that it was cut from
    Py_ssize_t cut_by  # the last group that took features from it
    Py_ssize_t link  # the cell that they went to; for an empty cell, the next empty one


cdef void split_cells(Cover cover, Py_ssize_t n, Cell* cells) noexcept nogil:
    """Set `cell_of`, to numbers up to n, by letting each group cut the cells that it meets.

    The groups still list features. One that is listed twice moves twice, and so gets its own cell.
    """
    cdef Py_ssize_t* cell_of = cover.cell_of
    cdef Py_ssize_t g, i, j, old, new, used = 1, empty = -1
    memset(cell_of, 0, n * sizeof(Py_ssize_t))
    cells[0] = Cell(n, 0, -1, -1)
    for g in range(cover.count):
        for i in range(cover.groups[g].size):
            j = cover.groups[g].members[i]
            old = cell_of[j]
            if cells[old].cut_by != g:
                if empty < 0:
                    new, used = used, used + 1
                else:
                    new, empty = empty, cells[empty].link
                cells[new] = Cell(0, old, -1, -1)
                cells[old].cut_by, cells[old].link = g, new
            cell_of[j] = new = cells[old].link
            cells[new].size += 1
            cells[old].size -= 1
            if cells[old].size == 0:
                if cells[cells[old].source].link == old:
                    cells[cells[old].source].cut_by = -1
                cells[old].link, empty = empty, old


cdef void number_cells(Cover cover, Py_ssize_t n, Cell* cells, Py_ssize_t* leaders) noexcept nogil:
    """Number the cells in the order of their first features, which become their `leaders`."""
    cdef Py_ssize_t j
    cdef Cell* cell
    for j in range(n):
        cell = &cells[cover.cell_of[j]]
        if cell.size:
            cell.size, cell.link, leaders[cover.cells] = 0, cover.cells, j
            cover.cells += 1
        cover.cell_of[j] = cell.link


cdef int sort_groups(Cover cover, Workspace temporary) except -1:
    """By their last cells, which puts neighbours together, and a group after those inside it."""
    cdef Py_ssize_t g, i, last, size = cover.count * sizeof(Group)
    cdef Group* given = <Group*> memcpy(temporary.reserve(size), cover.groups, size)
    cdef Py_ssize_t* places = temporary.integers(cover.cells + 2 + cover.count)
    cdef Py_ssize_t* lasts = places + cover.cells + 2
    memset(places, 0, (cover.cells + 2) * sizeof(Py_ssize_t))
    for g in range(cover.count):
        last = 0
        for i in range(given[g].size):
            last = max(last, given[g].members[i])
        lasts[g] = last
        places[last + 1] += 1
    for i in range(cover.cells):
        places[i + 1] += places[i]
    for g in range(cover.count):
        cover.groups[places[lasts[g]]] = given[g]
        places[lasts[g]] += 1
    return 0


cdef bint forms_chain(const Group* groups, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t g, i, start = 0
    for g in range(count):
        for i in range(groups[g].size):
            if groups[g].members[i] != max(groups[g].members[0], start) + i:
                return False
        if groups[g].size:
            start = groups[g].members[0]
    return True


cdef Cover cover_of(Py_ssize_t n, members, firsts, stops, weights):
    """Group i is the features members[firsts[i]:stops[i]], of n."""
    cdef Cover cover = Cover.__new__(Cover)
    cdef Workspace temporary = Workspace.__new__(Workspace)
    cdef const Py_ssize_t* listed = temporary.hold_indices(members)
    cdef const Py_ssize_t* first = temporary.hold_indices(firsts)
    cdef const Py_ssize_t* stop = temporary.hold_indices(stops)
    cdef const double* weight = temporary.hold_doubles(weights)
    cdef Py_ssize_t g, i, positions = len(members)
    cdef double size = 0
    cdef Group* group
    cover.count = len(weights)
    cover.groups = <Group*> cover.reserve(cover.count * sizeof(Group))
    cover.cell_of = cover.integers(n + positions)
    for g in range(cover.count):
        group = &cover.groups[g]
        group.members, group.size, group.weight = listed + first[g], stop[g] - first[g], weight[g]
        group.norm, group.alone = INFINITY, 0
        size += stop[g] - first[g]
    if size > MOST_MEMBERS:
        raise ValueError(f"the groups have {size:g} members; the limit is {MOST_MEMBERS:g}")

    cdef Cell* cells = <Cell*> temporary.reserve((n + 1) * sizeof(Cell))
    cdef Py_ssize_t* leaders = temporary.integers(n + positions + 1)
    split_cells(cover, n, cells)
    number_cells(cover, n, cells, leaders)

    # Only the leaders stay in the list, each for its cell, and `places` says where positions go.
    cdef Py_ssize_t* places = leaders + n
    cdef Py_ssize_t* shortened = cover.cell_of + n
    places[0] = 0
    for i in range(positions):
        shortened[places[i]] = cover.cell_of[listed[i]]
        places[i + 1] = places[i] + (leaders[cover.cell_of[listed[i]]] == listed[i])
    for g in range(cover.count):
        cover.groups[g].members = shortened + places[first[g]]
        cover.groups[g].size = places[stop[g]] - places[first[g]]
    sort_groups(cover, temporary)
    cover.is_chain = forms_chain(cover.groups, cover.count)
    return cover
