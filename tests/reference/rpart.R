# Rscript rpart.R TABLE.csv OUT.json MINSPLIT MINBUCKET [PARMS]; the last column is the target.
library(rpart)
given <- commandArgs(TRUE)
d <- read.csv(given[1], na.strings = "", stringsAsFactors = TRUE)
target <- tail(names(d), 1)
parms <- eval(parse(text = if (length(given) > 4) given[5] else "list()"))
folds <- (seq_len(nrow(d)) - 1) %% 10 + 1
sizes <- list(minsplit = as.integer(given[3]), minbucket = as.integer(given[4]))

grow <- function(cp, xval) {
  options <- list(reformulate(".", target), d, control = c(sizes, cp = cp, list(xval = xval)))
  do.call(rpart, c(options, if (length(parms)) list(parms = parms)))
}

split_at <- function(fit, row) {
  s <- fit$splits[row, ]
  name <- rownames(fit$splits)[row]
  if (abs(s[["ncat"]]) == 1) {
    return(list(variable = name, threshold = s[["index"]], left_if = if (s[["ncat"]] < 0) "<" else ">="))
  }
  side <- fit$csplit[s[["index"]], seq_len(s[["ncat"]])]
  known <- levels(d[[name]])
  list(variable = name, left_categories = I(known[side == 1]), right_categories = I(known[side == 3]))
}

nodes_of <- function(fit) {
  f <- fit$frame
  first <- cumsum(c(1, (f$var != "<leaf>") + f$ncompete + f$nsurrogate))
  lapply(seq_len(nrow(f)), function(i) {
    node <- list(id = as.numeric(rownames(f)[i]), leaf = f$var[i] == "<leaf>", n = f$n[i], risk = f$dev[i])
    if (node$leaf) return(node)
    surrogates <- lapply(first[i] + f$ncompete[i] + seq_len(f$nsurrogate[i]), function(row) {
      c(split_at(fit, row), agree = fit$splits[row, "improve"], adj = fit$splits[row, "adj"])
    })
    c(node, split_at(fit, first[i]), improve = fit$splits[first[i], "improve"], list(surrogates = surrogates))
  })
}

pruned <- grow(0, folds)
full <- grow(-1, 0)
cptable <- setNames(as.data.frame(pruned$cptable), c("CP", "nsplit", "rel_error", "xerror", "xstd"))
rownames(cptable) <- NULL
columns <- lapply(names(d), function(name) {
  if (is.factor(d[[name]])) list(name = name, kind = "categorical", levels = levels(d[[name]]))
  else list(name = name, kind = "numeric")
})
settings <- c(sizes, list(folds = folds))
if (is.factor(d[[target]])) {
  settings$criterion <- c("gini", "information")[pruned$parms$split]
  settings$prior <- as.numeric(pruned$parms$prior)
  settings$loss_true_by_predicted <- pruned$parms$loss
}
jsonlite::write_json(auto_unbox = TRUE, digits = NA, path = given[2], list(
  version = as.character(packageVersion("rpart")), data = given[1], target = target, columns = columns,
  settings = settings, root_risk = pruned$frame$dev[1], cptable = cptable,
  full_tree = list(nodes = nodes_of(full), variable_importance = as.list(full$variable.importance))
))
