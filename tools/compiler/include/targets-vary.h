// A compiler cache sees only the command line, and the files that the preprocessor names. Where the command
// line does not name the targets, the output of -E names this file. Its mention of __TIME__ makes ccache run
// the preprocessor every time, and so learn of other targets.
