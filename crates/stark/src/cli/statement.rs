//! A workload and its options, as the command line gives them.

use std::path::PathBuf;

use stark::workloads::Workload;
use stark::{Config, Lifting};

#[derive(clap::Args)]
pub(crate) struct Out {
    /// The file to write the proof to
    #[arg(long, value_name = "PROOF")]
    pub(super) out: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct In {
    /// The proof to check
    #[arg(long, value_name = "PROOF")]
    pub(super) proof: PathBuf,
}

#[derive(clap::Subcommand)]
pub(crate) enum Statement<File: clap::Args> {
    /// Along each row, every column is the sum of the squares of the two before it
    WideFibonacci {
        /// The number of columns
        #[arg(long, value_name = "N")]
        columns: usize,
        #[command(flatten)]
        shared: Shared<File>,
    },
    /// Products whose factors are looked up in a table, beside a Fibonacci component
    Lookup {
        /// Log of the table's rows
        #[arg(long, value_name = "N")]
        log_table: u32,
        #[command(flatten)]
        shared: Shared<File>,
    },
    /// One Poseidon2 permutation per row
    Poseidon2 {
        #[command(flatten)]
        shared: Shared<File>,
    },
}

#[derive(clap::Args)]
pub(crate) struct Shared<File: clap::Args> {
    /// Log of the number of rows
    #[arg(long, value_name = "N")]
    log_rows: u32,
    #[command(flatten)]
    file: File,
    /// Bits of proof of work
    #[arg(long, value_name = "N", default_value_t = Config::default().pow_bits)]
    pow_bits: u32,
    /// Log of the blowup factor
    #[arg(long, value_name = "N", default_value_t = Config::default().log_blowup)]
    log_blowup: u32,
    /// FRI queries
    #[arg(long, value_name = "N", default_value_t = Config::default().queries)]
    queries: usize,
    /// Log of the degree bound of FRI's last layer
    #[arg(long, value_name = "N", default_value_t = Config::default().log_last_layer)]
    log_last_layer: u32,
    /// Folds per FRI layer
    #[arg(long, value_name = "N", default_value_t = Config::default().fold_step)]
    fold_step: u32,
    /// The Merkle trees' height: auto (always verifies), none, or a log size
    #[arg(long, value_name = "auto|none|N", default_value = "auto", value_parser = lifting)]
    lifting: Lifting,
}

fn lifting(text: &str) -> Result<Lifting, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "auto" => Ok(Lifting::Auto),
        "none" => Ok(Lifting::None),
        number => number.parse().map(Lifting::To).map_err(|_| "use auto, none or a log size"),
    }
}

impl<File: clap::Args> Statement<File> {
    pub(super) fn parts(&self) -> (Workload, Config, &File) {
        let (Self::WideFibonacci { shared, .. }
        | Self::Lookup { shared, .. }
        | Self::Poseidon2 { shared }) = self;
        let Shared {
            log_rows,
            pow_bits,
            log_blowup,
            queries,
            log_last_layer,
            fold_step,
            lifting,
            ..
        } = *shared;
        let workload = match *self {
            Self::WideFibonacci { columns, .. } => Workload::WideFibonacci { log_rows, columns },
            Self::Lookup { log_table, .. } => Workload::Lookup { log_rows, log_table },
            Self::Poseidon2 { .. } => Workload::Poseidon2 { log_rows },
        };
        (
            workload,
            Config { pow_bits, log_blowup, queries, log_last_layer, fold_step, lifting },
            &shared.file,
        )
    }
}
