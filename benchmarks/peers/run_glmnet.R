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
logistic <- kind == "logistic"
lambdas <- read("lambdas") / (if (logistic) 1 else m)
family <- if (logistic) "binomial" else if (k > 1) "mgaussian" else "gaussian"
glmnet.control(fdev = 0, devmax = 1)

seconds <- c()
while (length(seconds) < 2 && sum(seconds) < 2) { # the first is a warm-up, unless it is long
  spent <- system.time(fit <- glmnet(
    A, y, family, lambda = lambdas, standardize = FALSE, intercept = logistic,
    thresh = as.numeric(given[6]), maxit = 1e8
  ))
  seconds <- c(seconds, spent[["user.self"]] + spent[["sys.self"]])
}
coefs <- if (k > 1) t(sapply(fit$beta, as.vector)) else as.matrix(fit$beta)
intercepts <- if (logistic) fit$a0 else 0 * lambdas
writeBin(as.numeric(c(min(seconds), intercepts, coefs)), file.path(given[1], "result"))
