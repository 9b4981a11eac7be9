"""The Hessian on the working set, as rough columns and the Gram matrix of each block.

In each task it is Âᵀ(D - d·dᵀ/Σd)Â, where D = diag(d) is the loss's curvature and the second term
belongs to the intercept. A step δ is held as u = Â·δ, so that (Hδ)_j = ⟨Â_j, D·u⟩ - mean_j·Σd·u.
If the loss's Hessian is not diagonal, a `Coupling` corrects u between sweeps.
"""

cimport cython
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.arena cimport Arena, in_lines
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.coupling cimport Coupling
from slep._ext.certified.inner.rough_columns cimport RoughColumns
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.panels cimport symmetric_product
from slep._ext.simd.strip_tiles cimport add_tiles, correlate_tiles
from slep._ext.simd.strips cimport Strip, add_strips, correlate_strips
from slep._ext.simd.vectors cimport largest_magnitude, scale_and_shift
from slep._ext.tuning cimport BLOCK_DRIFT, COLUMN_DRIFT, WIDEST_BLOCK

# Single precision loses this share of an uncentred square, so the diagonal is raised by it.
cdef double ROUNDING = 2e-7


cdef inline Py_ssize_t bytes_of(Py_ssize_t width, Py_ssize_t k, Py_ssize_t metrics) noexcept nogil:
    return in_lines(sizeof(Record) + 8 * width * (k + metrics * stride_of(width)))


@cython.final
cdef class BlockHessian(Workspace):
    """`change` is u, in `length` entries, and `totals` is Σd·u by task.

    Tasks with the same Hessian share one metric. `by_task` promises a call of `couple` between the
    moves of any two tasks.
    """

    def __init__(self, Iterate state not None, Blocks blocks not None, bint by_task):
        cdef Py_ssize_t i, first = state.loss.starts[1]
        cdef const double* weights = state.loss.weights
        cdef bint alike = state.loss.quadratic and state.design.layout.shared
        self.state, self.blocks, self.revision = state, blocks, -1
        self.columns = RoughColumns(state.design, state.loss)
        self.lists, self.arena = Arena(), Arena()
        self.uniform, self.length = state.loss.quadratic, self.columns.length
        if state.loss.hessian_size:
            self.coupling, self.length = Coupling(state.loss, self.columns), 2 * self.length
        for i in range(state.loss.length):
            alike &= i < first or weights[i] == weights[i - first]
            self.uniform &= weights[i] == weights[0]
        self.metrics = 1 if alike else state.k
        self.weights = <float*> self.zeros(3 * self.length // 2)
        self.change, self.scratch = self.weights + self.length, self.weights + 2 * self.length
        self.masses, self.totals = self.doubles(state.k), self.doubles(2 * state.k)
        self.frozen, self.products = self.zeros(state.loss.length), self.doubles(state.n * state.k)
        self.diagonal = self.frozen
        if state.loss.couples_tasks and not by_task:
            self.diagonal = self.doubles(state.loss.length)
        self.record_of = <Record**> self.zeros(blocks.size)
        self.tiled = state.k > 1 and self.columns.segments == 1 and not state.design.matrix.sparse
        self.task_changes = <float**> self.zeros(state.k)
        self.task_weights = <const float**> self.zeros(state.k)
        for i in range(state.k):
            self.task_weights[i] = self.weights + self.columns.starts[i]

    cdef int update(self, bint afresh) except -1 nogil:
        """Follow the iterate, whose live features have been cut into the blocks."""
        cdef double width = self.blocks.starts[self.blocks.count] / max(self.blocks.count, 1.)
        cdef double most = min(BLOCK_DRIFT, COLUMN_DRIFT * width * width)
        cdef bint stale = afresh or not self.scale or self.state.loss.drift(self.frozen, 1) > most
        if stale:
            self.freeze_weights()
        if self.revision != self.state.revision:
            self.list_columns()
        if stale or self.revision != self.state.revision:
            self.find_records(stale)
        self.revision = self.state.revision
        return 0

    cdef void freeze_weights(self) noexcept nogil:
        """d = scale·weights, of which none is so small as to slow single precision down."""
        cdef Py_ssize_t task, i, start
        cdef const Py_ssize_t* starts = self.state.loss.starts
        cdef double weight
        memcpy(self.frozen, self.state.loss.curvature, starts[self.state.k] * sizeof(double))
        if self.diagonal != self.frozen:
            self.state.loss.majorise(self.diagonal)
        self.scale = largest_magnitude(self.diagonal, starts[self.state.k])
        for task in range(self.state.k):
            start, self.masses[task] = self.columns.starts[task] - starts[task], 0
            for i in range(starts[task], starts[task + 1]):
                weight = max(self.diagonal[i] / self.scale, 1e-12) if self.diagonal[i] > 0 else 0
                self.weights[start + i] = <float> weight
                self.masses[task] += weight
        if self.coupling is not None:
            self.coupling.freeze(self.weights, self.scale)

    cdef int list_columns(self) except -1 nogil:
        """Segment by segment, in the order of the blocks."""
        cdef Py_ssize_t i, segment, source, count = self.blocks.starts[self.blocks.count]
        cdef Py_ssize_t segments = self.columns.segments, size = count * segments
        self.slots, self.entries = count, 0
        self.columns.load(self.state.live)
        self.lists.reset(size * (sizeof(Strip) + 16) + 192)
        self.strips = <Strip*> self.lists.take(size * sizeof(Strip))
        self.units = <double*> self.lists.take(size * sizeof(double))
        self.records = <Record**> self.lists.take(count * sizeof(Record*))
        for segment in range(segments):
            for i in range(count):
                source = self.state.live.index[self.blocks.order[i]] * segments + segment
                self.strips[segment * count + i] = self.columns.strips[source]
                self.units[segment * count + i] = self.columns.units[source]
                self.entries += self.columns.strips[source].size
        self.multiplications = self.entries * self.state.k / segments
        return 0

    cdef int find_records(self, bint afresh) except -1 nogil:
        cdef Py_ssize_t block, size, more = 0, whole = 0
        cdef const Py_ssize_t* starts = self.blocks.starts
        for block in range(self.blocks.count):
            size = bytes_of(starts[block + 1] - starts[block], self.state.k, self.metrics)
            self.records[block] = self.known_record(block)
            whole += size
            more += 0 if self.records[block] else size
        if self.arena.make_room(self.arena.capacity + 1 if afresh else more, whole):
            memset(self.record_of, 0, self.blocks.size * sizeof(Record*))
            memset(self.records, 0, self.blocks.count * sizeof(Record*))
        for block in range(self.blocks.count):
            if not self.records[block]:
                self.records[block] = self.make_record(block)
        return 0

    cdef inline Py_ssize_t key(self, Py_ssize_t slot) noexcept nogil:
        if self.blocks.keys:
            return self.blocks.keys[slot]
        return self.state.live.index[self.blocks.order[slot]]

    cdef Record* known_record(self, Py_ssize_t block) noexcept nogil:
        """The record of an earlier block of just these features, or NULL."""
        cdef Py_ssize_t i, first = self.blocks.starts[block], stop = self.blocks.starts[block + 1]
        cdef Record* record = self.record_of[self.key(first)]
        for i in range(first + 1, stop):
            if self.record_of[self.key(i)] != record:
                return NULL
        return record if record and record.width == stop - first else NULL

    cdef Record* make_record(self, Py_ssize_t block) noexcept nogil:
        cdef Py_ssize_t i, metric, first = self.blocks.starts[block]
        cdef Py_ssize_t width = self.blocks.starts[block + 1] - first
        cdef Py_ssize_t size = bytes_of(width, self.state.k, self.metrics)
        cdef Record* record = <Record*> memset(self.arena.take(size), 0, size)
        record.width, record.means = width, <double*> (record + 1)
        record.gram = record.means + width * self.state.k
        for metric in range(self.metrics):
            self.measure(first, record, metric)
        for i in range(first, first + width):
            self.record_of[self.key(i)] = record
        return record

    cdef void measure(self, Py_ssize_t first, Record* record, Py_ssize_t metric) noexcept nogil:
        """The weighted means of the block's strips, and its part of the Hessian."""
        cdef Py_ssize_t i, j, k = self.state.k, width = record.width, stride = stride_of(width)
        cdef Py_ssize_t place = first + metric % self.columns.segments * self.slots
        cdef const Strip* strips = self.strips + place
        cdef const double* units = self.units + place
        cdef const float* weights = self.weights + self.columns.starts[metric]
        cdef double* means = self.products
        cdef double* gram = record.gram + metric * width * stride
        cdef double mass = self.masses[metric], entry
        memset(means, 0, width * sizeof(double))
        if self.state.loss.has_intercept:
            correlate_strips(strips, width, weights, NULL, means, strips)
        for i in range(width):
            means[i] /= mass
            for j in range(metric, metric + k // self.metrics):
                record.means[i * k + j] = means[i]
        if not stride:
            return
        self.multiply_strips(strips, width, self.weights_of(metric), gram, stride)
        for i in range(width):
            entry = max(gram[i * stride + i], mass * means[i] * means[i])
            gram[i * stride + i] = entry * (1 + ROUNDING)
            for j in range(i + 1):
                entry = (gram[j * stride + i] - mass * means[i] * means[j]) * units[i] * units[j]
                gram[i * stride + j] = gram[j * stride + i] = self.scale * entry
            gram[i * stride + i] += self.state.ridge
            record.lipschitz = max(record.lipschitz, gram[i * stride + i])

    cdef void multiply_strips(
        self, const Strip* strips, Py_ssize_t width, const float* weights, double* out,
        Py_ssize_t stride,
    ) noexcept nogil:
        """Their weighted products with each other, on and above the diagonal of `out`."""
        cdef const float* columns[4]
        cdef const float* repeated[4]
        cdef Py_ssize_t i, j, count
        cdef double one = 1, minus_one = -1
        if strips[0].rows:
            for i in range(width):
                add_strips(strips + i, 1, &one, self.scratch)
                correlate_strips(
                    strips + i, width - i, self.scratch, weights, out + i * stride + i, strips + i
                )
                add_strips(strips + i, 1, &minus_one, self.scratch)
            return
        for i in range(0, width, 4):
            count = min(width - i, 4)
            for j in range(count):
                columns[j], repeated[j] = strips[i + j].values, weights
            correlate_tiles(
                strips, i + count, columns, repeated if weights else NULL, count, out + i, stride,
                NULL,
            )

    cdef inline const float* weights_of(self, Py_ssize_t task) noexcept nogil:
        return NULL if self.uniform else self.weights + self.columns.starts[task]

    cdef void clear(self) noexcept nogil:
        memset(self.change, 0, self.length * sizeof(float))
        memset(self.totals, 0, self.state.k * sizeof(double))
        if self.coupling is not None:
            self.coupling.adopt(self.change)

    cdef void couple(self) noexcept nogil:
        """After moves, make the slopes and the energy those of the loss's whole Hessian."""
        if self.coupling is not None:
            self.coupling.apply(self.change)
            memset(self.totals, 0, self.state.k * sizeof(double))

    cdef void adopt(self, const float* change, const double* totals) noexcept nogil:
        """Go on from another u, with the totals that `energy` gave it."""
        memcpy(self.change, change, self.length * sizeof(float))
        memcpy(self.totals, totals, self.state.k * sizeof(double))
        if self.coupling is not None:
            self.coupling.adopt(change)

    cdef void add_slope(self, Py_ssize_t block, double* gradient) noexcept nogil:
        """Add the block's rows of Hδ, less the ridge."""
        self.read(block, self.change, self.totals, gradient)

    cdef void move(self, Py_ssize_t block, const double* step) noexcept nogil:
        """Add to the block's rows of δ."""
        self.write(block, step, self.change, self.totals)

    cdef void predict(self, Py_ssize_t block, const double* rows, float* out) noexcept nogil:
        """The u of a δ that has just these rows, less its weighted mean if there are intercepts."""
        cdef Py_ssize_t task, i
        cdef double* totals = self.totals + self.state.k
        cdef float mean
        memset(out, 0, self.length * sizeof(float))
        memset(totals, 0, self.state.k * sizeof(double))
        self.write(block, rows, out, totals)
        if not self.state.loss.has_intercept:
            return
        for task in range(self.state.k):
            mean = <float> (totals[task] / self.masses[task])
            for i in range(self.columns.starts[task], self.columns.starts[task + 1]):
                out[i] -= mean

    cdef inline void read(
        self, Py_ssize_t block, float* change, const double* totals, double* gradient
    ) noexcept nogil:
        cdef const Record* record = self.records[block]
        cdef Py_ssize_t task, i, k = self.state.k, width = record.width
        cdef Py_ssize_t first = self.blocks.starts[block], place = first
        cdef Py_ssize_t ahead = width if first + 2 * width <= self.slots else 0
        cdef const double* means = record.means
        cdef double* products = self.products
        cdef double unit
        if self.tiled:
            correlate_tiles(
                self.strips + first, width, <const float**> self.by_task(change),
                NULL if self.uniform else self.task_weights, k, products, k,
                self.strips + first + ahead,
            )
            for i in range(width):
                unit = self.scale * self.units[first + i]
                for task in range(k):
                    gradient[task] += unit * (products[task] - means[task] * totals[task])
                gradient, products, means = gradient + k, products + k, means + k
            return
        for task in range(k):
            correlate_strips(
                self.strips + place, width, change + self.columns.starts[task],
                self.weights_of(task), products, self.strips + place + ahead,
            )
            for i in range(width):
                gradient[i * k + task] += self.scale * self.units[place + i] * (
                    products[i] - means[i * k + task] * totals[task]
                )
            place += self.slots if self.columns.segments > 1 else 0

    cdef inline void write(
        self, Py_ssize_t block, const double* step, float* change, double* totals
    ) noexcept nogil:
        cdef const Record* record = self.records[block]
        cdef Py_ssize_t task, i, k = self.state.k, width = record.width
        cdef Py_ssize_t place = self.blocks.starts[block]
        cdef const double* means = record.means
        cdef const double* masses = self.masses
        cdef double* factors = self.products
        cdef double shift, unit
        if self.tiled:
            for i in range(width):
                unit = self.units[place + i]
                for task in range(k):
                    factors[task] = unit * step[task]
                    totals[task] += factors[task] * means[task] * masses[task]
                factors, step, means = factors + k, step + k, means + k
            add_tiles(self.strips + place, width, self.products, self.by_task(change), k)
            return
        for task in range(k):
            shift = 0
            for i in range(width):
                factors[i] = step[i * k + task] * self.units[place + i]
                shift += factors[i] * means[i * k + task]
            totals[task] += shift * masses[task]
            add_strips(self.strips + place, width, factors, change + self.columns.starts[task])
            place += self.slots if self.columns.segments > 1 else 0

    cdef inline float** by_task(self, float* change) noexcept nogil:
        cdef Py_ssize_t task
        if self.task_changes[0] != change:
            for task in range(self.state.k):
                self.task_changes[task] = change + self.columns.starts[task]
        return self.task_changes

    cdef void curve(self, Py_ssize_t block, const double* step, double* out) noexcept nogil:
        """Multiply by the block's own part of H, ridge included."""
        cdef const Record* record = self.records[block]
        cdef const double* gram = record.gram
        cdef Py_ssize_t task, width = record.width
        cdef double* totals = self.totals + self.state.k
        if self.coupling is not None and self.blocks.count == 1:
            self.clear()
            self.move(block, step)
            self.couple()
            scale_and_shift(out, step, self.state.ridge, 0, width * self.state.k)
            self.add_slope(block, out)
            return
        if width > WIDEST_BLOCK:
            memset(totals, 0, self.state.k * sizeof(double))
            self.write(block, step, self.scratch, totals)
            scale_and_shift(out, step, self.state.ridge, 0, width * self.state.k)
            self.read(block, self.scratch, totals, out)
            memset(self.scratch, 0, self.length * sizeof(float))
            return
        for task in range(self.state.k):
            if width == 1:
                out[task] = gram[0] * step[task]
            else:
                symmetric_product(gram, width, step + task, self.state.k, out + task)
            gram += width * stride_of(width) if self.metrics > 1 else 0

    cdef double energy(self, const float* change, double* totals) noexcept nogil:
        """δᵀHδ, less the ridge, for another u. Its totals are written too."""
        cdef Py_ssize_t task, start
        cdef Strip strip
        cdef const float* step = change + self.length - self.columns.length
        cdef double result = 0, squares
        for task in range(self.state.k):
            start = self.columns.starts[task]
            strip = Strip(change + start, NULL, self.columns.starts[task + 1] - start)
            correlate_strips(&strip, 1, step + start, self.weights + start, &squares, &strip)
            totals[task] = 0
            if self.state.loss.has_intercept and self.coupling is None:
                correlate_strips(&strip, 1, self.weights + start, NULL, totals + task, &strip)
            result += squares - totals[task] * totals[task] / self.masses[task]
        return self.scale * result
