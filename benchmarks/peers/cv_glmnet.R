# cv.glmnet on ten folds of neighbouring rows. See `in_another_process` in packages.py; here the
# variant is the number of cores, and the held-out errors stand in the place of the intercepts.

suppressMessages(library(glmnet))
cores <- as.integer(given[2])
m <- as.integer(given[3])

read <- function(name) {
  file <- file.path(given[1], name)
  readBin(file, "double", file.size(file) / 8)
}

A <- matrix(read("A"), m)
y <- read("y")
lambdas <- read("lambdas") / m
if (cores > 1) doMC::registerDoMC(cores)
glmnet.control(fdev = 0, devmax = 1)
warm <- cv.glmnet(A[, 1:50], y, nfolds = 3)

spent <- system.time(cv <- cv.glmnet(
  A, y, lambda = lambdas, foldid = ((1:m - 1) * 10) %/% m + 1, standardize = FALSE,
  intercept = FALSE, thresh = as.numeric(given[6]), maxit = 1e8, parallel = cores > 1
))
seconds <- if (cores > 1) spent[["elapsed"]] else spent[["user.self"]] + spent[["sys.self"]]
result <- c(seconds, cv$cvm, as.matrix(cv$glmnet.fit$beta))
writeBin(as.numeric(result), file.path(given[1], "result"))
