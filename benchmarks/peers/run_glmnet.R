# One path by glmnet. See `in_another_process` in packages.py.

suppressMessages(library(glmnet))
kind <- given[2]
m <- as.integer(given[3])
n <- as.integer(given[4])
k <- as.integer(given[5])

read <- function(name) {
  file <- file.path(given[1], name)
  readBin(file, "double", file.size(file) / 8)
}

if (file.exists(file.path(given[1], "A"))) {
  A <- matrix(read("A"), m, n)
} else {
  A <- Matrix::sparseMatrix(
    i = read("indices"), p = read("indptr"), x = read("data"), dims = c(m, n), index1 = FALSE
  )
}
y <- if (k > 1) matrix(read("y"), m, k) else read("y")
loss <- given[8]
lambdas <- read("lambdas") / (if (loss == "squares") m else 1)
family <- switch(loss, logistic = "binomial", squares = if (k > 1) "mgaussian" else "gaussian", loss)
if (loss == "cox") colnames(y) <- c("time", "status")
glmnet.control(fdev = 0, devmax = 1)

seconds <- c()
while (length(seconds) < 2 && sum(seconds) < 2) { # the first is a warm-up, unless it is long
  spent <- system.time(fit <- suppressWarnings(glmnet( # it warns that Cox has no intercept
    A, y, family, lambda = lambdas, standardize = FALSE, intercept = loss != "squares",
    type.multinomial = if (kind == "rows") "grouped" else "ungrouped",
    thresh = as.numeric(given[6]), maxit = 1e8
  )))
  seconds <- c(seconds, spent[["user.self"]] + spent[["sys.self"]])
}
coefs <- if (is.list(fit$beta)) t(sapply(fit$beta, as.vector)) else as.matrix(fit$beta)
intercepts <- if (loss == "cox") 0 * lambdas else as.vector(fit$a0)
writeBin(as.numeric(c(min(seconds), intercepts, coefs)), file.path(given[1], "result"))
