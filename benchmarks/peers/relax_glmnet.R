# glmnet's relaxed lasso. See `in_another_process` in packages.py; here the result has the refits.

suppressMessages(library(glmnet))
m <- as.integer(given[3])
n <- as.integer(given[4])

read <- function(name) {
  file <- file.path(given[1], name)
  readBin(file, "double", file.size(file) / 8)
}

A <- if (file.exists(file.path(given[1], "A"))) matrix(read("A"), m) else {
  sparseMatrix(i = read("indices"), p = read("indptr"), x = read("data"), dims = c(m, n), index1 = FALSE)
}
y <- read("y")
glmnet.control(fdev = 0, devmax = 1)
warm <- glmnet(A[, 1:50], y, nlambda = 3)

# The refits call glmnet again with these arguments, so they must be values and not names.
call <- list(A, y, lambda = read("lambdas") / m, standardize = FALSE, thresh = as.numeric(given[6]))
spent <- system.time(fit <- do.call(glmnet, c(call, relax = TRUE)))
result <- c(spent[["user.self"]] + spent[["sys.self"]], fit$relaxed$a0, as.matrix(fit$relaxed$beta))
writeBin(as.numeric(result), file.path(given[1], "result"))
