package sandbox

// ExitTryAgain is sysexits' EX_TEMPFAIL, by which a command says that the
// infrastructure failed, not the work.
const ExitTryAgain = 75
