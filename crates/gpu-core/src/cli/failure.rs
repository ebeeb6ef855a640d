//! Why a command ended early, and with which exit status.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;

use super::Report;
use crate::files::FileError;

/// A command's error, as its user reads it.
#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: String,
    report: Box<Report>,
}

impl Failure {
    /// The job itself failed: exit status 1.
    pub fn job(error: impl Into<Box<dyn Error>>) -> Self {
        Self::new(1, &*error.into())
    }

    /// The input or the usage is wrong: exit status 2.
    pub fn input(error: impl Into<Box<dyn Error>>) -> Self {
        Self::new(2, &*error.into())
    }

    fn new(status: u8, error: &dyn Error) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self { status, message, report: Box::default() }
    }

    /// Names the file that the error is about.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }

    /// Prints `report` as well, for a job that got far enough to have figures.
    #[must_use]
    pub fn with_report(self, report: Report) -> Self {
        Self { report: Box::new(report), ..self }
    }

    /// Writes the message to standard error, and gives what is left to print and the status.
    pub(super) fn announce(mut self) -> (Report, u8) {
        let _ = writeln!(io::stderr(), "error: {}", self.message);
        self.report.fields.insert("error".into(), self.message.into());
        (*self.report, self.status)
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::job(error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        use io::ErrorKind::{
            AlreadyExists, IsADirectory, NotADirectory, NotFound, PermissionDenied,
        };
        match &error {
            FileError::Write { source, .. }
                if ![AlreadyExists, IsADirectory, NotADirectory, NotFound, PermissionDenied]
                    .contains(&source.kind()) =>
            {
                Self::job(error)
            }
            _ => Self::input(error),
        }
    }
}
