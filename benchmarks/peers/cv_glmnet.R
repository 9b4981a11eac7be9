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
k <- as.integer(given[5])
y <- if (k > 1) matrix(read("y"), m, k) else read("y")
loss <- given[8]
family <- if (loss == "squares") "gaussian" else loss
if (loss == "cox") colnames(y) <- c("time", "status")
lambdas <- read("lambdas") / (if (loss == "squares") m else 1)
if (cores > 1) doMC::registerDoMC(cores)
glmnet.control(fdev = 0, devmax = 1)
warm <- cv.glmnet(A[, 1:50], A[, 51], nfolds = 3)

spent <- system.time(cv <- suppressWarnings(cv.glmnet( # it warns that Cox has no intercept
  A, y, family = family, lambda = lambdas, foldid = ((1:m - 1) * 10) %/% m + 1, standardize = FALSE,
  intercept = loss != "squares", thresh = as.numeric(given[6]), maxit = 1e8, parallel = cores > 1
)))
seconds <- if (cores > 1) spent[["elapsed"]] else spent[["user.self"]] + spent[["sys.self"]]
beta <- cv$glmnet.fit$beta
coefs <- if (is.list(beta)) t(sapply(beta, as.vector)) else as.matrix(beta)
result <- c(seconds, rep(cv$cvm, each = if (is.list(beta)) k else 1), coefs)
writeBin(as.numeric(result), file.path(given[1], "result"))
