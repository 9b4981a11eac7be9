# Writes r_results.json, the numbers that test_against_r.py expects: Rscript r_results.R
# It needs Debian's r-cran-glmnet, r-cran-survival and r-cran-mass.

suppressMessages({
  library(glmnet)
  library(survival)
  library(MASS)
})
glmnet.control(fdev = 0, devmax = 1, epsnr = 1e-14, mxitnr = 1000)
results <- list()
lambdas <- c(0.1, 0.04, 0.015)

net <- function(x, y, family, ...) {
  fit <- glmnet(scale(x), y, family, lambda = lambdas, standardize = FALSE, thresh = 1e-18, maxit = 1e8, ...)
  coefs <- coef(fit)
  unlist(lapply(if (is.list(coefs)) coefs else list(coefs), as.matrix))
}
weights_of <- function(table) 1 + seq_len(nrow(table)) %% 3 / 2

# Claims per policy holder.
x <- model.matrix(~ District + as.integer(Group) + as.integer(Age), Insurance)[, -1]
exposure <- log(Insurance$Holders)
results$glm <- coef(glm(Insurance$Claims ~ x, poisson, offset = exposure, control = list(epsilon = 1e-14)))
results$poisson <- net(x, Insurance$Claims, "poisson", offset = exposure, weights = weights_of(Insurance))

# Six kinds of glass.
x <- as.matrix(fgl[, 1:9])
results$multinomial <- net(x, fgl$type, "multinomial", weights = weights_of(fgl))
results$multinomial_grouped <- net(x, fgl$type, "multinomial", type.multinomial = "grouped")
results$multinomial_offset <- net(x, fgl$type, "multinomial", offset = outer(seq_len(nrow(x)) %% 5 - 2, -2.5:2.5 / 10))

# Lung cancer, with tied times.
table <- veteran
x <- as.matrix(table[, c("trt", "karno", "diagtime", "age", "prior")])
y <- Surv(table$time, table$status)
shift <- seq_len(nrow(x)) %% 5 / 5
w <- weights_of(table)
exact <- coxph.control(eps = 1e-12, toler.chol = 1e-13)
for (ties in c("efron", "breslow")) {
  results[[paste0("coxph_", ties)]] <- coef(coxph(y ~ x, ties = ties, control = exact))
  fit <- coxph(
    Surv(time, status) ~ trt + karno + diagtime + age + prior + strata(celltype) + offset(shift),
    cbind(table, shift = shift), weights = w, ties = ties, control = exact
  )
  results[[paste0("coxph_strata_", ties)]] <- coef(fit)
  curves <- survfit(fit, cbind(table, shift = shift)[c(1, 20, 50, 60), ], se.fit = FALSE)
  results[[paste0("survival_", ties)]] <- summary(curves, times = c(0.5, 10, 100, 150), extend = TRUE)$surv
}
results$cox <- net(x, y, "cox", offset = shift, weights = w)
results$cox_strata <- net(x, stratifySurv(y, table$celltype), "cox")

entries <- sapply(results, function(numbers) paste(sprintf("%.9g", numbers), collapse = ", "))
writeLines(c("{", paste0(' "', names(results), '": [', entries, "]", collapse = ",\n"), "}"), "r_results.json")
