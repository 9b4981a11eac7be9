# Writes workspace.RData, with what only R itself can save: Rscript workspace.R
clinic <- data.frame(
  seen = as.Date("2024-01-01") + 0:3,
  grade = ordered(c(1, 2, NA, 1)),
  smokes = c(TRUE, NA, FALSE, TRUE),
  row.names = c("a", "b", "c", "d")
)
clinic$scaled <- scale(c(1, 1, 3, 3), scale = FALSE)
counts <- matrix(c(1:7, NA), 2, dimnames = list(c("TP53", "EGFR"), rownames(clinic)))
y <- c(d = 4, c = 3, b = 2, a = 1)
model <- lm(y ~ 1)
helper <- function(a) a + 1
save(helper, clinic, counts, y, model, file = "workspace.RData", compress = "xz")
