# Groups laid side by side, so that vector instructions serve short groups as well as long ones.
# A tile holds WIDTH short groups, one to a lane and padded with zeros, or one group that fills its
# rows from left to right. What is known of a group is kept by lane, and so repeated for the latter.

from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from slep._ext.simd.forests cimport Forest

cdef enum:
    WIDTH = 16
    SHORT = 48  # a longer group has a tile to itself


cdef struct Tile:
    double* entries  # magnitudes, rows x WIDTH
    Py_ssize_t following  # the first group not yet looked at
    Py_ssize_t count, rows
    Py_ssize_t width  # the lanes in use. GCC unrolls loops over WIDTH, and then leaves them scalar.
    Py_ssize_t[WIDTH] groups  # by lane; spare lanes repeat the last


cdef inline Py_ssize_t size_of(const Forest* blocks, Py_ssize_t g) noexcept nogil:
    return blocks.starts[g + 1] - blocks.starts[g]


cdef inline Py_ssize_t tile_size(Py_ssize_t widest) noexcept nogil:
    """The most entries in a tile, if no group has more than `widest`."""
    return WIDTH * max(min(widest, <Py_ssize_t> SHORT), widest // WIDTH + 1)


cdef inline Tile first_tile(double* entries) noexcept nogil:
    cdef Tile tile
    tile.entries, tile.following = entries, 0
    return tile


cdef inline bint load_next(
    Tile* tile, const Forest* blocks, const double* x, const double* sizes
) noexcept nogil:
    """Fill the tile with the next groups whose entry of `sizes` is above 0 and finite, if any."""
    cdef Py_ssize_t g = tile.following, count = 0, widest = 0, lane, i
    cdef const double* source
    cdef bint is_wanted
    while g < blocks.runs and count < WIDTH and widest <= SHORT:
        is_wanted = (sizes[g] > 0) & (sizes[g] < INFINITY)
        if size_of(blocks, g) > SHORT and count and is_wanted:
            break
        tile.groups[count], widest = g, max(widest, is_wanted * size_of(blocks, g))
        count += is_wanted
        g += 1
    tile.following, tile.count = g, count
    if count == 0:
        return False
    tile.width = (min(widest if count == 1 else count, <Py_ssize_t> WIDTH) + 7) // 8 * 8
    for lane in range(count, tile.width):
        tile.groups[lane] = tile.groups[count - 1]
    if count == 1:
        tile.rows, source = (widest + WIDTH - 1) // WIDTH, x + blocks.starts[tile.groups[0]]
        memset(tile.entries + (tile.rows - 1) * WIDTH, 0, WIDTH * sizeof(double))
        for i in range(widest):
            tile.entries[i] = fabs(source[i])
        return True
    tile.rows = widest
    memset(tile.entries, 0, widest * WIDTH * sizeof(double))
    for lane in range(tile.width):
        source = x + blocks.starts[tile.groups[lane]]
        for i in range(size_of(blocks, tile.groups[lane])):
            tile.entries[i * WIDTH + lane] = fabs(source[i])
    return True


cdef inline void scale_groups(const Tile* tile, const Forest* blocks, double* x) noexcept nogil:
    """Multiply the tile's groups of x by its entries. Adding 0 turns -0 into 0."""
    cdef Py_ssize_t lane, i, step = 1 if tile.count == 1 else WIDTH
    cdef double* target
    for lane in range(tile.count):
        target = x + blocks.starts[tile.groups[lane]]
        for i in range(size_of(blocks, tile.groups[lane])):
            target[i] = target[i] * tile.entries[i * step + lane] + 0.


cdef inline void pool(const Tile* tile, double* sums) noexcept nogil:
    """Turn sums over the lanes into sums over their groups. Lanes out of use must hold 0."""
    cdef double summed = 0
    cdef Py_ssize_t lane
    if tile.count == 1:
        for lane in range(WIDTH // 4):
            summed += (sums[lane] + sums[lane + WIDTH // 4]) + (
                sums[lane + WIDTH // 2] + sums[lane + WIDTH * 3 // 4]
            )
        for lane in range(WIDTH):
            sums[lane] = summed


cdef inline void normalise(const Tile* tile, double* units) noexcept nogil:
    """Divide each group by its largest entry, which is left in `units`."""
    cdef Py_ssize_t row, lane
    cdef double largest = 0
    for lane in range(WIDTH):
        units[lane] = 0
    for row in range(tile.rows):
        for lane in range(tile.width):
            units[lane] = max(units[lane], tile.entries[row * WIDTH + lane])
    if tile.count == 1:
        for lane in range(WIDTH):
            largest = max(largest, units[lane])
        for lane in range(WIDTH):
            units[lane] = largest
    for row in range(tile.rows):
        for lane in range(tile.width):
            tile.entries[row * WIDTH + lane] /= units[lane]
