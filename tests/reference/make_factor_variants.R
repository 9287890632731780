# Rebuilds expected/factor_variants.json: the options of factor analysis that make.R leaves out.
# Usage: Rscript make_factor_variants.R
suppressMessages({library(psych); library(GPArotation); library(lavaan); library(jsonlite)})
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
mat <- function(x) matrix(as.numeric(as.matrix(unclass(x))), NROW(x))

items <- na.omit(psych::bfi[, 1:25])
minres <- fa(cor(items), 5, n.obs = nrow(items), rotate = "none", alpha = 0.1)
unrotated <- mat(minres$loadings)

# The best of 20 starts, in the order and with the signs of make.R.
best <- function(rotation, loadings = unrotated, ...) {
  set.seed(1)
  fits <- lapply(1:20, function(start)
    rotation(loadings, Tmat = Random.Start(ncol(loadings)), eps = 1e-6, maxit = 5000, ...))
  fit <- fits[[which.min(sapply(fits, function(f) tail(f$Table[, 2], 1)))]]
  L <- mat(fit$loadings)
  phi <- if (is.null(fit$Phi)) diag(ncol(L)) else fit$Phi
  L <- L[, order(-diag(phi %*% crossprod(L)))]
  L %*% diag(sign(colSums(L)))
}
eight <- mat(fa(cor(psych::bfi[, 1:25], use = "pairwise"), 8, rotate = "none")$loadings)
exploratory <- list(
  minres_fit = with(minres, list(chisq = STATISTIC, rmsea = RMSEA[[1]], tli = TLI, bic = BIC, rmsr = rms)),
  spearman = mat(cor(items, method = "spearman")),
  rotations = list(quartimin = best(quartimin), geomin_obl = best(geominQ), geomin_ort = best(geominT),
                   quartimax = best(quartimax), equamax = best(cfT, kappa = 5 / 50)),
  eight_factors = list(unrotated = eight, oblimin = best(oblimin, eight), geomin_obl = best(geominQ, eight)))

hs <- HolzingerSwineford1939
measures <- function(f) as.list(unclass(fitMeasures(f, c("chisq", "df", "cfi", "tli", "rmsea", "srmr"))))
case <- function(model, std.lv = FALSE) {
  f <- cfa(model, hs, std.lv = std.lv)
  list(model = model, identification = if (std.lv) "variance" else "marker", fit = measures(f),
       parameters = as.data.frame(parameterEstimates(f, standardized = TRUE))[c("lhs", "op", "rhs", "est", "se", "std.all")])
}
three <- "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9"
confirmatory <- list(
  unit_variance = case(three, std.lv = TRUE),
  residual_covariance = case(paste(three, "x7 ~~ x8", "textual =~ x3", sep = "\n")),
  modifiers = case("visual =~ NA*x1 + a*x2 + a*x3\nvisual ~~ 1*visual\ntextual =~ x4 + 1.1*x5 + x6\nspeed =~ x7 + x8 + x9\ntextual ~~ 0*speed"),
  lone_item = case("visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x9"))

partial <- parameterEstimates(cfa(three, hs, group = "school", std.lv = TRUE,
  group.equal = c("loadings", "intercepts"), group.partial = c("x3~1", "x7~1")))
partial_means <- with(subset(partial, op == "~1" & group == 2 & !startsWith(lhs, "x")), list(means = est, errors = se))

big_five <- paste(sapply(c("A", "C", "E", "N", "O"), function(s) paste(s, "=~", paste0(s, 1:5, collapse = " + "))), collapse = "\n")
equal <- list(configural = "", metric = "loadings", scalar = c("loadings", "intercepts"),
              strict = c("loadings", "intercepts", "residuals"))
across <- function(group) lapply(equal, function(e)
  measures(cfa(big_five, psych::bfi[!is.na(psych::bfi[[group]]), ], group = group, group.equal = e)))

write_json(list(exploratory = exploratory, confirmatory = confirmatory, partial_means = partial_means,
                bfi_invariance = list(model = big_five, gender = across("gender"), education = across("education")),
                versions = sapply(c("base", "psych", "GPArotation", "lavaan"), function(p) format(packageVersion(p)), simplify = FALSE)),
           file.path(here, "expected", "factor_variants.json"), auto_unbox = TRUE, digits = I(8), pretty = TRUE)
