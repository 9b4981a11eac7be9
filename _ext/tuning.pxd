# The costs and thresholds that were fitted on a processor, an x86-64 one with AVX-512.
#
# They choose between ways to the same result, so a wrong value costs time or memory but no
# accuracy. Tolerances, rounding bounds and SLEP's rules are not here: they stand where they are
# used. `python -m benchmarks.costs` measures the main costs again.
#
# The text in quotes is the value, which Cython pastes into the C code. So it costs nothing at run
# time, and a double needs its decimal point or exponent. Python reads the values that tuning.pyx
# lists. A name that ends in _NS is in nanoseconds.

cdef extern from *:
    # ---- Products with A, per entry unless a name says otherwise

    # A dense column, and the same once A is so large that a product waits for memory.
    double DENSE_ENTRY_NS "0.13"
    double UNCACHED_ENTRY_NS "0.18"
    Py_ssize_t CACHED_ENTRIES "3000000"
    # A whole product that first widens singles or bytes.
    double NARROW_PRODUCT_NS "0.2"
    # Genotypes: a product, decoding them for a list of samples, and the start of a product.
    double GENOTYPE_PRODUCT_NS "0.04"
    double LISTED_GENOTYPE_NS "0.5"
    double GENOTYPE_CALL_NS "3000.0"
    # The samples of a tile of them for BLAS, and the entries between two looks for Ctrl-C.
    Py_ssize_t GENOTYPE_TILE_ROWS "1024"
    Py_ssize_t POLLED_ENTRIES "268435456"
    # A non-zero in a single column and in a whole product, and the start of a row or column there.
    double SPARSE_ENTRY_NS "1.0"
    double SPARSE_PRODUCT_NS "0.8"
    double SPARSE_LINE_NS "5.0"
    # Whitening genotypes: a multiplication for one vector, and for a panel of columns.
    double WHITENING_PRODUCT_NS "0.2"
    double WHITENING_PACK_NS "0.05"
    # The start of a listed column, and of each further task's piece of it.
    double COLUMN_NS "8.0"
    double COLUMN_PIECE_NS "3.0"
    # Up to this many vectors, BLAS spends more on rearranging a dense A than it gains.
    Py_ssize_t FEW_VECTORS "12"
    # A product in tiles takes this share of the time of one line by line.
    double TILED_TIME_SHARE "0.7"
    # Up to this many entries, prefetching only costs time.
    Py_ssize_t UNPREFETCHED_ENTRIES "131072"

    # ---- Packing columns that do not lie in place, per entry

    double ROW_MAJOR_PACK_NS "2.0"
    double NARROW_PACK_NS "0.3"
    double GENOTYPE_PACK_NS "0.15"
    # CSR: a non-zero that is packed, and any non-zero of A, since each call scans them all.
    double CSR_PACK_NS "10.0"
    double CSR_SCAN_NS "0.5"
    # Stacking the tasks' columns reads and writes an entry, so it costs this many uses of one.
    double STACKING_USES "2.0"
    # The share of A's entries that may be held again as packed doubles: in any design, in the
    # certified solver, and there for singles or bytes, beside which doubles are large.
    double PACKED_SHARE "0.35"
    double CERTIFIED_PACKED_SHARE "0.3"
    double NARROW_PACKED_SHARE "0.2"
    # Genotypes have a store that grows with the columns in use, by this factor and up to 2 GiB.
    double STORE_GROWTH "1.4"
    Py_ssize_t GROWING_STORE_ENTRIES "268435456"
    # A store of this many entries is small whatever the matrix.
    Py_ssize_t SMALL_STORE_ENTRIES "262144"
    # Up to this many columns, the list of them all is kept.
    Py_ssize_t LISTED_COLUMNS "4096"

    # ---- Copies of A: the most entries for which each is made

    # In column order, which costs less than packing the columns one by one.
    Py_ssize_t REORDERED_ENTRIES "32768"
    # In the fastest form, for the certified solver, which reads columns many times.
    Py_ssize_t COPIED_ENTRIES "262144"
    # Of singles or bytes as doubles, elsewhere.
    Py_ssize_t WIDENED_ENTRIES "2097152"
    # Of less than a share of the rows. Otherwise the other rows get weights of 0.
    Py_ssize_t GATHERED_ENTRIES "4194304"
    double GATHERED_ROW_SHARE "0.6"
    # Of CSR as CSC, which costs less than 20 packings of new columns.
    Py_ssize_t CONVERTED_NONZEROS "8388608"
    # Of whitened genotypes as doubles, 256 MiB. More are never formed.
    Py_ssize_t WHITENED_ENTRIES "33554432"
    # Of one block of unpacked genotypes, or of rows for a Gram matrix: 16 MiB.
    Py_ssize_t BLOCK_ENTRIES "2097152"
    # The markers on a side of a block of correlations, which keeps BLAS busy in 8 MiB.
    Py_ssize_t CORRELATED_MARKERS "1024"

    # ---- Threads

    # No pass of fewer multiplications than this is long enough for a pool.
    Py_ssize_t UNSHARED_MULTIPLICATIONS "65536"
    # A shorter part of a job is not worth handing over.
    double LEAST_PART_NS "8000.0"
    # How long to try a lock before sleeping on it, about the cost of being woken. Trying for
    # longer takes time from other busy threads.
    double SPIN_SECONDS "20e-6"
    # The parts' own sums may have one double per so many nanoseconds of the job, to cost little
    # time. Past a small number of doubles the second figure holds, to cost little memory.
    double PARTIAL_SUM_NS "3.0"
    double LARGE_PARTIAL_SUM_NS "10.0"
    double SMALL_PARTIAL_SUM_ENTRIES "131072.0"
    # OpenBLAS uses one thread for up to this many multiplications.
    Py_ssize_t SERIAL_MULTIPLICATIONS "262144"
    # Beside more multiplications, or a Gram matrix of more columns, the waits of BLAS are short.
    Py_ssize_t TILED_MULTIPLICATIONS "67108864"
    Py_ssize_t TILED_GRAM_COLUMNS "1000"
    # The rows and columns of a tile, which is a cube of SERIAL_MULTIPLICATIONS.
    Py_ssize_t TILE_SIDE "64"
    # The speed of a product in tiles. A Gram matrix needs half of its multiplications.
    double TILED_MULTIPLICATIONS_PER_NS "16.0"

    # ---- The bound on the gradient

    # Drawing and testing a box: per coefficient, per entry of the residual and per task.
    double BOUND_COEFFICIENT_NS "2.0"
    double BOUND_RESIDUAL_NS "3.0"
    double BOUND_TASK_NS "500.0"
    # Making the coarse copy, per entry: of columns in place, of rows, and of packed columns.
    double COARSE_COPY_NS "0.3"
    double COARSE_ROW_COPY_NS "0.6"
    double COARSE_PACKED_COPY_NS "1.3"
    # A pass over it: per entry, per column that the tasks share, and per task's piece of another.
    double COARSE_ENTRY_NS "0.015"
    double COARSE_COLUMN_NS "2.0"
    double COARSE_PIECE_NS "3.0"
    # The copy is made only if a pass over it takes less than this share of an exact one.
    double COARSE_TIME_SHARE "0.5"

    # ---- The toolbox's live set

    # For a shorter product, setting up a bound does not pay.
    double SCREENED_PRODUCT_NS "10000.0"
    # The residual moves in as many directions as x has non-zeros, and each gradient learns some.
    double FEATURES_PER_REFRESH "24.0"
    # The most moves like the last that a screening is to hold for.
    double LONGEST_HORIZON "256.0"
    # The most iterations to let pass after a screening that saved nothing.
    Py_ssize_t LONGEST_PAUSE "16"
    # A reach or a distance that once proved too long is tried again in time. The limit on it grows
    # by these factors: in each iteration, and with each new gradient.
    double REACH_FORGIVEN "1.03"
    double DISTANCE_FORGIVEN "1.1"
    # A ball's multiplier may fall to this share before a new screening.
    double BALL_SLACK "0.95"
    # The share of a column's packing that is charged to one iteration, since later ones use it too.
    double PACKING_SHARE "0.15"
    # The exact passes that a coarse copy is expected to save, whatever the support.
    double EXPECTED_PASSES "2.5"
    # With fewer entries of A per coefficient, a bound from four gradients beats one from eight.
    double ENTRIES_FOR_FULL_BOUND "256.0"

    # ---- The certified solver's working set

    # A bound pays once a product takes this long: in all, and per feature.
    double BOUNDED_PRODUCT_NS "30000.0"
    double BOUNDED_FEATURE_NS "8.0"
    # So many features may always enter at once.
    double FEW_ENTRANTS "40.0"
    # So may this share of a sparse matrix, which saves passes over the rest.
    double CHEAP_SHARE "0.1"
    # The forecast screens below lam by this share of the step that led to it.
    double FORECAST_MARGIN "0.2"
    # A distant lam is approached in rough steps of this ratio, which is faster than in one.
    double LEAP_RATIO "0.6"
    # A path is expected to need one exact pass per so many fits, up to a number of passes.
    double FITS_PER_PASS "3.0"
    double MOST_EXPECTED_PASSES "10.0"
    # Past so many free columns with at most this share of non-zeros, such as fixed effects, they
    # stay out of the factorisation.
    Py_ssize_t MANY_SPARSE_COLUMNS "32"
    double SPARSE_COLUMN_SHARE "0.125"
    # What a factorisation of them may take when it is only a second attempt: some seconds.
    double AFFORDABLE_MULTIPLICATIONS "1e10"

    # ---- Its inner solvers

    # ActiveSet's Gram matrix is small whatever the design up to this many rows, and else up to a
    # share of the root of A's entries. It may have so many entries per entry of the live columns.
    double SMALL_GRAM_ROWS "600.0"
    double GRAM_ROWS_PER_ROOT "0.3"
    double GRAM_ENTRIES_PER_ENTRY "2.5"
    # With classes, a column costs a product per panel of 8 pairs of them. Per class, so many
    # products pay, up to so many classes, and with so many samples per row of the matrix.
    double GRAM_PANELS_PER_CLASS "40.0"
    Py_ssize_t GRAM_CLASSES "16"
    double GRAM_SAMPLES_PER_ROW "1.0"
    # Past this many features per sample, descent is slow, so twice as many rows count as small.
    double CRAWLING_FEATURES_PER_SAMPLE "0.6"
    # In sweeps over the support: a solve, a change of one member of the factor, and a new factor,
    # which takes one more sweep per so many members.
    double SOLVE_SWEEPS "2.0"
    double UPDATE_SWEEPS "0.7"
    double FACTOR_SWEEPS "3.0"
    double MEMBERS_PER_FACTOR_SWEEP "25.0"
    # The share by which the curvature may move before the Hessian is made again: a whole Gram
    # matrix, apart from its size, the cheaper ones of blocks, and that of a single column.
    double GRAM_DRIFT "0.1"
    double BLOCK_DRIFT "0.05"
    double COLUMN_DRIFT "0.002"
    # The Gram matrix of a block of more columns costs more than it saves.
    Py_ssize_t WIDEST_BLOCK "200"
    # A visit to a block ends after so many steps, or when one gains this share of the first.
    Py_ssize_t VISIT_STEPS "5"
    double VISIT_FORCING "0.05"
    # In a lasso of several tasks, a step skips a zero whose gradient is below this share of lam.
    double RESTING_SHARE "0.8"
    # Up to so many classes are coupled after each class of a sweep, which costs k² in all.
    Py_ssize_t MOST_COUPLED_CLASSES "8"
    # A rescaling pays once a sweep has so many multiplications, and groups have so many columns on
    # average. It costs so many sweeps: for groups, and for rows.
    double RESCALED_MULTIPLICATIONS "1e5"
    double RESCALED_WIDTH "3.0"
    double GROUP_RESCALING_SWEEPS "2.0"
    double ROW_RESCALING_SWEEPS "9.0"
    # TallDescent needs so many samples: per live coefficient, and in all.
    double SAMPLES_PER_COEFFICIENT "8.0"
    double TALL_SAMPLES "500.0"
    # FaceDescent takes so many proximal steps before a face. In a step, an edge costs as much as so
    # many multiplications.
    double STEPS_BEFORE_FACE "9.0"
    double EDGE_MULTIPLICATIONS "100.0"
    # A face may cost so many steps per step since the last face, and so many times the steps that
    # seem to remain, since their rate falls. Its matrices may take 160 MB.
    double FACE_STEPS_PER_STEP "8.0"
    double STEPS_SAVED_FACTOR "3.0"
    double FACE_ENTRIES "2e7"
    # RowDescent needs this many responses to beat block descent. Its Gram matrix is made k columns
    # per product, so it pays up to so many rows per response. The most rows take 72 MB.
    Py_ssize_t ROW_DESCENT_RESPONSES "8"
    Py_ssize_t GRAM_ROWS_PER_RESPONSE "50"
    Py_ssize_t MOST_GRAM_ROWS "3000"
    # The rows whose moves reach the others in one product.
    Py_ssize_t ROW_PANEL "32"
    # Within these two ratios, that matrix costs less for all features than a working set does.
    Py_ssize_t NARROW_FEATURES_PER_RESPONSE "5"
    Py_ssize_t NARROW_SAMPLES_PER_FEATURE "4"
    # The entries of the splitting's Hessians, 40 MB.
    double SPLITTING_ENTRIES "5e6"
    # A splitting takes about so many passes. Each gradient pass costs as much as if the columns had
    # so many more rows, and the factors add one solve per so many features.
    double SPLITTING_PASSES "100.0"
    double PASS_OVERHEAD_ROWS "50.0"
    double FEATURES_PER_SOLVE "4.0"
    # The last resort is dense, so it is tried only up to so many coefficients and entries.
    double BARRIER_COEFFICIENTS "1500.0"
    double BARRIER_ENTRIES "5e7"
    # Its usual steps. A step has a fixed cost, and one per multiplication of its factorisation.
    double BARRIER_STEPS "30.0"
    double BARRIER_STEP_NS "3e5"
    double BARRIER_MULTIPLICATION_NS "0.3"
    # A pass of descent, which it is compared with: fixed, per entry and per coefficient.
    double PASS_NS "500.0"
    double PASS_ENTRY_NS "0.3"
    double PASS_COEFFICIENT_NS "30.0"
    # An arena grows fourfold, but past this many spare bytes only by half.
    Py_ssize_t ARENA_SPARE_BYTES "4194304"

    # ---- The turn to the root of the Gram matrix; slep/_core/gram_trigger.py has the formulas

    # The least rows per column of [A y]. A run's two n x n arrays should stay under half of A.
    Py_ssize_t RUN_ROWS_PER_COLUMN "5"
    Py_ssize_t PATH_ROWS_PER_COLUMN "4"
    # Making the root takes one pass over A per so many columns, some more passes, and as long as
    # reading so many entries.
    double GRAM_COLUMNS_PER_PASS "14.0"
    double GRAM_EXTRA_PASSES "3.0"
    double GRAM_OVERHEAD_ENTRIES "1e6"
    # A run turns only if its limit is this many times the iterations so far.
    double GRAM_ITERATIONS_FACTOR "1.5"
    # What a path, and each fit on it, costs per feature of its last support, where the root costs
    # n². As measured on paths whose support grows evenly.
    double PATH_COST_PER_FEATURE "300.0"
    double FIT_COST_PER_FEATURE "4.5"
    # Past this share of a row-major A's columns, every product reads all of A. A single fit bears
    # the second share more. The limit is left out where the root pays only at so many times n.
    double PATH_PACKED_SHARE "0.15"
    double FIT_PACKED_SHARE "0.25"
    double DISTANT_SUPPORT_FACTOR "4.0"
    # No fit turns below this share of the support that repays the root.
    double EARLIEST_TURN_SHARE "0.15"
    # Correlated columns may lift this share of the features above lam though few will enter.
    double CORRELATED_SHARE "0.4"

    # ---- Penalties and the toolbox's other solvers

    # Total variation: scanning reads noisy entries 2 to 4 times, but smooth ones up to n times.
    # The hulls cost as much as this many readings.
    Py_ssize_t HULL_READINGS_PER_ENTRY "8"
    # Overlapping groups: for so many rounds, further drops are found by reading all groups again.
    Py_ssize_t DROPPING_ROUNDS "8"
    # In readings of the groups: what a factor of their Newton system may always cost, and what one
    # product of an iterative solve costs.
    double FACTOR_READINGS "40.0"
    double PRODUCT_READINGS "6.0"
    # Flows: a round ends after so many depths were raised per node. After so many rounds the paths
    # are long, as on a chain.
    double RAISES_PER_NODE "0.5"
    Py_ssize_t SHORT_PATH_ROUNDS "2"
    # Screening a box on a graph of features, per arc of the graph and task.
    double SCREENED_ARC_NS "100.0"
    # The entries set aside for the flows of separate rows, 32 MiB.
    Py_ssize_t REMEMBERED_FLOW_ENTRIES "4194304"
    # For a shorter norm or product, a call of the vectorised loop costs more than the sum.
    Py_ssize_t VECTORISED_NORM_ENTRIES "16"
    Py_ssize_t VECTORISED_PRODUCT_ENTRIES "20"
    # Norms of ranges use partial sums once the ranges hold each entry this many times.
    double PYRAMID_READINGS_PER_ENTRY "32.0"
    # Trace norm: a sparse multiplication costs as much as this many dense ones. From so many
    # columns on, AᵀA·x is faster in one pass than in two.
    Py_ssize_t SPARSE_MULTIPLICATION_COST "4"
    Py_ssize_t ONE_PASS_COLUMNS "64"
    # Inverse covariance: with fewer variables, neither components nor rough lassos save time.
    Py_ssize_t MANY_VARIABLES "64"
    # Text: from so many columns on, parsing in blocks of rows costs more than it saves.
    Py_ssize_t WIDE_TABLE_COLUMNS "2000"
    # Below this size, a bytes object takes a third of the time of an array to make.
    Py_ssize_t SMALL_BLOCK_BYTES "4096"

# The sizes of arrays on the stack, which Cython must know itself.
cdef enum:
    # The columns of a panel of decoded genotypes that stays in cache, and that keeps BLAS busy.
    CACHED_PANEL_COLUMNS = 16
    BLAS_PANEL_COLUMNS = 256
    # The markers that are handed to a vectorised loop at once.
    MARKER_BATCH = 128
