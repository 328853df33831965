# Rscript rates.R: prints rpart's Poisson and survival trees, and survfit's curves, for tables that
# come with R's recommended packages.
suppressMessages(library(survival))
library(rpart)

cases <- list(
  insurance = list(MASS::Insurance, "Claims", exposure = "Holders"),
  ships = list(subset(MASS::ships, service > 0), "incidents", exposure = "service"),
  solder = list(solder.balance, "skips"),
  quine = list(MASS::quine, "Days"),
  # Without ploidy, a nearly perfect surrogate that rpart would discard.
  stagec = list(stagec[names(stagec) != "ploidy"], "pgtime", event = "pgstat"),
  lung = list(transform(lung[-1], status = status - 1), "time", event = "status"),
  veteran = list(veteran, "time", event = "status"),
  gbsg = list(gbsg[-1], "rfstime", event = "status"),
  rotterdam = list(rotterdam[c(2:11, 14, 15)], "dtime", event = "death")
)

run <- function(d, target, exposure = NULL, event = NULL) {
  d[] <- lapply(d, function(column) if (is.ordered(column)) as.integer(column) else column)
  y <- d[[target]]
  if (length(exposure)) y <- cbind(d[[exposure]], y)
  if (length(event)) y <- Surv(y, d[[event]])
  x <- d[setdiff(names(d), c(target, exposure, event))]
  folds <- (seq_len(nrow(d)) - 1) %% 10 + 1
  least <- max(7, nrow(d) %/% 30)
  grow <- function(cp, xval) {
    method <- if (length(event)) "exp" else "poisson"
    rpart(y ~ ., x, method = method, minbucket = least, minsplit = 3 * least, cp = cp, xval = xval)
  }
  full <- grow(-1, 0)
  result <- list(
    table = as.list(d), target = target, exposure = exposure, event = event, folds = folds,
    levels = Filter(length, lapply(x, levels)), least = least,
    leaf = unname(full$where), rates = unname(predict(full)), cptable = unname(grow(0, folds)$cptable)
  )
  if (length(event)) result$curves <- lapply(split(seq_along(folds), full$where), function(rows) {
    km <- survfit(y[rows] ~ 1)
    c(lapply(unclass(km)[c("time", "surv", "n.risk", "n.event")], I), median = summary(km)$table[["median"]])
  })
  result
}

cat(jsonlite::toJSON(lapply(cases, do.call, what = run), auto_unbox = TRUE, digits = NA, na = "null", null = "null"))
