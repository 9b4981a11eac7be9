"""Total variation on any graph, exactly, by minimum cuts (Chambolle and Darbon, 2009).

Let x minimise ½‖x - v‖² + Σ_edges capacity·|x_a - x_b|. Route as much as possible from the nodes
with v above a level to those below it; the nodes that the rest can still reach are those with x
above that level. Each side of this cut is then a problem of its own, which is cut at its mean,
until a cut leaves a set whole. That set is tied, exactly.

Any feasible flow is a valid start. From the flow of a nearby problem, little is left to route.
"""

cimport cython
from libc.string cimport memcpy, memset

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.tuning cimport RAISES_PER_NODE, SHORT_PATH_ROUNDS

cdef enum:  # The depths of nodes that the search has not reached.
    UNSEEN = -1
    OUTSIDE = -2

cdef Py_ssize_t MOST = 2 ** 31 - 2


@cython.final
cdef class Network(Workspace):
    """To lay one out: `begin`, `link` every edge, `allocate`, and `link` every edge again.

    To solve: write v to `excess`, `resume`, and `denoise`. The sets being worked on are ranges of
    `order`; the one that begins at i ends at stops[i].
    """

    cdef int begin(self, Py_ssize_t nodes) except -1 nogil:
        cdef Py_ssize_t room = max(nodes, 2 * self.node_room) + 1
        if nodes >= self.node_room:
            with gil:
                check_size(nodes)
                self.excess, self.node_room = self.doubles(2 * room), room
                self.starts = <int*> self.reserve(6 * room * sizeof(int))
            self.levels, self.order = self.excess + room, self.starts + room
            self.stops, self.depths = self.starts + 2 * room, self.starts + 3 * room
            self.cursors, self.queue = self.starts + 4 * room, self.starts + 5 * room
        self.nodes, self.arcs, self.widest, self.counting = nodes, 0, 0, True
        memset(self.cursors, 0, nodes * sizeof(int))
        return 0

    cdef void link(self, int a, int b, double capacity) noexcept nogil:
        cdef int forth = self.cursors[a], back = self.cursors[b]
        self.cursors[a], self.cursors[b] = forth + 1, back + 1
        if self.counting:
            self.arcs, self.widest = self.arcs + 2, max(self.widest, capacity)
        else:
            self.heads[forth], self.partners[forth], self.capacities[forth] = b, back, capacity
            self.heads[back], self.partners[back], self.capacities[back] = a, forth, capacity

    cdef int allocate(self) except -1 nogil:
        cdef Py_ssize_t node, room = max(self.arcs, 2 * self.arc_room) + 1
        if self.arcs >= self.arc_room:
            with gil:
                check_size(self.arcs)
                self.capacities, self.arc_room = self.doubles(3 * room), room
            self.flows, self.heads = self.capacities + room, <int*> (self.capacities + 2 * room)
            self.partners = self.heads + room
        memset(self.flows, 0, self.arcs * sizeof(double))
        self.starts[0], self.counting = 0, False
        for node in range(self.nodes):
            self.starts[node + 1] = self.starts[node] + self.cursors[node]
            self.cursors[node], self.depths[node] = self.starts[node], OUTSIDE
        return 0

    cdef void resume(self, double scale) noexcept nogil:
        """Take the flows out of the excesses, which are of about this size."""
        cdef Py_ssize_t node, arc
        cdef double outflow
        if self.widest > 1e3 * scale:  # an old flow could be so large as to round v away
            memset(self.flows, 0, self.arcs * sizeof(double))
        for node in range(self.nodes):
            outflow = 0
            for arc in range(self.starts[node], self.starts[node + 1]):
                outflow += self.flows[arc]
            self.excess[node] -= outflow
            self.order[node] = node

    cdef int denoise(self) except -1 nogil:
        """Leave max(x, 0) in `levels`. What lies below 0 is never resolved."""
        cdef Py_ssize_t first = 0, stop, middle, positive = self.cut(0, self.nodes)
        memset(self.levels, 0, self.nodes * sizeof(double))
        self.separate(0, positive)
        while first < positive:
            stop = self.stops[first]
            self.centre(first, stop)
            middle = self.cut(first, stop) if stop - first > 1 else stop
            if first < middle < stop:
                self.separate(first, middle)
                self.separate(middle, stop)
            else:
                first = stop
        return 0

    cdef void centre(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Move the mean excess of a set into its level."""
        cdef Py_ssize_t i
        cdef double mean = 0
        for i in range(first, stop):
            mean += self.excess[self.order[i]]
        mean /= stop - first
        for i in range(first, stop):
            self.excess[self.order[i]] -= mean
            self.levels[self.order[i]] = max(self.levels[self.order[i]] + mean, 0.)

    cdef Py_ssize_t cut(self, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        """Route a maximum flow within a set, and put the upper side first.

        Returns the place where the lower side begins.
        """
        cdef Py_ssize_t i, node, reached, count = 0, rounds = 0
        cdef bint is_short = False
        for i in range(first, stop):
            node = self.order[i]
            self.depths[node], self.queue[count] = self.excess[node] >= 0, node
            count += self.excess[node] > 0
            is_short |= self.excess[node] < 0
        while is_short and count and not self.push(count, stop - first):
            rounds += 1
            if rounds == SHORT_PATH_ROUNDS:
                self.route_on_forest(first, stop)
            count = self.measure_depths(first, stop)
            if stop - first > 1000:
                poll_interrupt(&self.due)
        count = reached = self.search(first, stop)
        for i in range(first, stop):
            if self.depths[self.order[i]] == UNSEEN:
                self.queue[count] = self.order[i]
                count += 1
            self.depths[self.order[i]] = OUTSIDE
        memcpy(self.order + first, self.queue, count * sizeof(int))
        return first + reached

    cdef bint push(self, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
        """Pass the queued excesses downhill (Goldberg and Tarjan, 1988); True if none can move on.

        A depth is at most the distance to a shortage. It returns False once raising them one by
        one has cost about as much as measuring them all. Whatever limits an amount becomes exactly
        empty or full, so rounding cannot cycle.
        """
        cdef Py_ssize_t arc, front = 0, back = count % size
        cdef Py_ssize_t budget = 4 + <Py_ssize_t> (RAISES_PER_NODE * size)
        cdef unsigned int* depths = <unsigned int*> self.depths  # UNSEEN and OUTSIDE are deepest
        cdef double* excess = self.excess
        cdef double* flows = self.flows
        cdef const double* capacities = self.capacities
        cdef unsigned int least, lower
        cdef int node, head
        cdef double left, amount, flow
        while count and budget:
            node, front, count = self.queue[front], 0 if front + 1 == size else front + 1, count - 1
            left, lower, least = excess[node], depths[node], size
            for arc in range(self.starts[node], self.starts[node + 1]):
                head = self.heads[arc]
                if not flows[arc] < capacities[arc]:
                    continue
                if depths[head] >= lower:
                    least = min(least, depths[head])
                    continue
                amount, flow = capacities[arc] - flows[arc], capacities[arc]
                if left < amount:
                    amount, flow = left, min(flows[arc] + left, flow)
                flows[arc], flows[self.partners[arc]] = flow, -flow
                if excess[head] <= 0 < excess[head] + amount:
                    self.queue[back], count = head, count + 1
                    back = 0 if back + 1 == size else back + 1
                excess[head] += amount
                left -= amount
                if not left > 0:
                    break
            excess[node] = left
            if left > 0 and least < size:
                depths[node], self.queue[back], count = least + 1, node, count + 1
                back, budget = 0 if back + 1 == size else back + 1, budget - 1
            elif left > 0:
                self.depths[node] = UNSEEN
        return count == 0

    cdef Py_ssize_t measure_depths(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Make them exact, and queue the excesses that can reach a shortage, the deepest first."""
        cdef Py_ssize_t i, arc, done = 0, count = 0, sources = 0
        cdef int node, head
        cdef int* depths = self.depths
        cdef int* found = self.cursors
        for i in range(first, stop):
            node = self.order[i]
            depths[node] = 0 if self.excess[node] < 0 else UNSEEN
        for i in range(first, stop):
            node = self.order[i]
            if depths[node] == UNSEEN:
                for arc in range(self.starts[node], self.starts[node + 1]):
                    if depths[self.heads[arc]] == 0 and self.flows[arc] < self.capacities[arc]:
                        depths[node], found[count] = 1, node
                        count += 1
                        break
        while done < count:
            node = found[done]
            for arc in range(self.starts[node], self.starts[node + 1]):
                head = self.heads[arc]
                if depths[head] == UNSEEN and -self.flows[arc] < self.capacities[arc]:
                    depths[head], found[count] = depths[node] + 1, head
                    count += 1
            done += 1
        for i in range(count - 1, -1, -1):
            self.queue[sources] = found[i]
            sources += self.excess[found[i]] > 0
        return sources

    cdef Py_ssize_t search(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Queue the nodes that an excess can reach."""
        cdef Py_ssize_t i, arc, count = 0
        cdef int node, head
        cdef int* depths = self.depths
        for i in range(first, stop):
            node = self.order[i]
            depths[node], self.queue[count] = 0 if self.excess[node] > 0 else UNSEEN, node
            count += self.excess[node] > 0
        i = 0
        while i < count < stop - first:
            node = self.queue[i]
            for arc in range(self.starts[node], self.starts[node + 1]):
                head = self.heads[arc]
                if depths[head] == UNSEEN and self.flows[arc] < self.capacities[arc]:
                    depths[head], self.queue[count] = 0, head
                    count += 1
            i += 1
        return count

    cdef void route_on_forest(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Pass each excess or shortage towards the root of a spanning tree, as far as it fits.

        On a graph without cycles that leaves a maximum flow.
        """
        cdef Py_ssize_t i
        cdef int node, arc
        cdef double wanted, flow
        self.span(first, stop)
        for i in range(stop - first - 1, -1, -1):
            node = self.queue[i]
            arc = self.cursors[node]
            if arc >= 0:
                wanted = self.flows[arc] + self.excess[node]
                flow = max(-self.capacities[arc], min(wanted, self.capacities[arc]))
                self.excess[self.heads[arc]] += flow - self.flows[arc]
                self.excess[node] = wanted - flow
                self.flows[arc], self.flows[self.partners[arc]] = flow, -flow

    cdef void separate(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Make each connected part of a range a set of its own."""
        cdef Py_ssize_t i, end = stop
        self.span(first, stop)
        memcpy(self.order + first, self.queue, (stop - first) * sizeof(int))
        for i in range(stop - 1, first - 1, -1):
            if self.cursors[self.order[i]] < 0:
                self.stops[i], end = end, i

    cdef void span(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        """Queue a range part by part. A cursor is left on the arc to the parent; a root's is -1."""
        cdef Py_ssize_t i, arc, done, count = 0
        cdef int* depths = self.depths
        for i in range(first, stop):
            depths[self.order[i]] = UNSEEN
        for i in range(first, stop):
            if depths[self.order[i]] != UNSEEN:
                continue
            done, self.cursors[self.order[i]] = count, -1
            depths[self.order[i]], self.queue[count] = OUTSIDE, self.order[i]
            count += 1
            while done < count < stop - first:
                for arc in range(self.starts[self.queue[done]], self.starts[self.queue[done] + 1]):
                    if depths[self.heads[arc]] == UNSEEN:
                        depths[self.heads[arc]], self.queue[count] = OUTSIDE, self.heads[arc]
                        self.cursors[self.heads[arc]] = self.partners[arc]
                        count += 1
                done += 1


cdef int check_size(Py_ssize_t count) except -1:
    if count > MOST:
        raise ValueError(
            f"the graphs make a network of {count} nodes or arcs, and the limit is {MOST}; "
            "use fewer edges"
        )
    return 0
