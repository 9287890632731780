# Rebuilds expected/weights.json: survey weights, and rows that share a unit.
# Usage: Rscript make_weights.R
suppressMessages({library(lavaan); library(psych); library(FactoMineR); library(jsonlite)})
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
# The first 900 rows of bfi, with weights that depend on an answer, and made-up units.
x <- read.csv(file.path(here, "data", "bfi.csv"))[1:900, ]
x$w <- (1 + seq_len(900) %% 7) * x$gender * ifelse(is.na(x$N1) | x$N1 > 3, 1, 2.5)
x$site <- (seq_len(900) - 1) %/% 6
items <- c(paste0("C", 1:5), paste0("N", 1:5))
whole <- na.omit(x[c(items, "w", "gender")])
weighted <- cov.wt(whole[items], whole$w, cor = TRUE)

components <- PCA(whole[items], row.w = whole$w, graph = FALSE)
mixed <- FAMD(transform(whole[c(items, "gender")], gender = factor(gender)), row.w = whole$w, graph = FALSE)
factors <- fa(weighted$cor, 2, n.obs = nrow(whole))
ordinal <- cfa(paste("f =~", paste(items, collapse = "+")), whole, ordered = items, sampling.weights = "w", do.fit = FALSE)

two <- "C =~ C1 + C2 + C3 + C4 + C5\nN =~ N1 + N2 + N3 + N4 + N5"
indices <- c("chisq", "df", "cfi", "tli", "rmsea")
measures <- function(fit, robust = TRUE) {
  all <- unclass(fitMeasures(fit))
  wanted <- c(indices, paste0(indices, ".scaled"), if (robust) paste0(indices, ".robust"), "srmr", "aic", "npar")
  as.list(all[names(all) %in% wanted & !is.na(all)])
}
fitted <- function(estimator, missing, weight, unit, ...) cfa(
  two, x, estimator = toupper(estimator), missing = missing, ordered = estimator == "wlsmv",
  sampling.weights = if (weight) "w", cluster = if (unit) "site", ...)
choices <- function(estimator, missing, weight, unit) list(
  model = two, estimator = estimator, keep_gaps = missing != "listwise",
  weight = if (weight) "w" else "none", group_column = if (unit) "site" else "none")
case <- function(estimator, missing = "listwise", weight = TRUE, unit = FALSE) {
  fit <- fitted(estimator, missing, weight, unit)
  parameters <- as.data.frame(parameterEstimates(fit, standardized = TRUE))
  list(choices = choices(estimator, missing, weight, unit), fit = measures(fit, missing == "listwise"),
       parameters = unname(parameters[parameters$op == "=~", c("lhs", "op", "rhs", "est", "se", "std.all")]))
}
equal <- list(configural = "", metric = "loadings", scalar = c("loadings", "intercepts"))
across <- function(weight, unit) list(
  choices = choices("mlr", "listwise", weight, unit),
  levels = lapply(equal, function(e) measures(fitted("mlr", "listwise", weight, unit, group = "gender", group.equal = e))))

write_json(list(
  mean = unname(weighted$center), covariance = unname(weighted$cov),
  eigenvalues = unname(components$eig[, 1]), loadings = unname(components$var$coord[, 1:2]),
  contributions = unname(components$ind$contrib[1:5, 1:2]), mixed_eigenvalues = unname(mixed$eig[, 1]),
  communalities = unname(factors$communality), phi = factors$Phi[1, 2],
  alpha = psych::alpha(weighted$cov[6:10, 6:10])$total$raw_alpha,
  polychoric = unname(unclass(lavInspect(ordinal, "sampstat")$cov)),
  models = list(ml = case("ml"), fiml = case("mlr", "fiml"), wlsmv = case("wlsmv"),
                units = case("mlr", weight = FALSE, unit = TRUE),
                units_fiml = case("mlr", "fiml", weight = FALSE, unit = TRUE),
                both = case("mlr", unit = TRUE)),
  invariance = list(weights = across(TRUE, FALSE), units = across(FALSE, TRUE)),
  versions = sapply(c("base", "psych", "lavaan", "FactoMineR"), function(p) format(packageVersion(p)), simplify = FALSE)),
  file.path(here, "expected", "weights.json"), auto_unbox = TRUE, digits = I(7), dataframe = "values")
