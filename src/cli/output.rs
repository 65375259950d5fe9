//! Writes reports and errors.

use std::io::{self, Write as _};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use clap::ValueEnum;

use crate::base::text::Message;
use crate::report::{Format, Report};
use crate::scan::Error;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Destinations {
    /// The format for standard output
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    format: Format,
    /// Also write FORMAT to FILE; repeatable
    #[arg(long = "output", value_name = "FORMAT=FILE", value_parser = format_and_file::<Format>)]
    files: Vec<(Format, PathBuf)>,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

pub(super) fn format_and_file<Format: ValueEnum>(text: &str) -> Result<(Format, PathBuf), String> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("expected FORMAT=FILE, such as json=report.json")?;
    let format = Format::from_str(name, true).map_err(|_| {
        let known: Vec<_> = Format::value_variants()
            .iter()
            .filter_map(Format::to_possible_value)
            .map(|value| value.get_name().to_owned())
            .collect();
        format!("the format must be one of {}", known.join(", "))
    })?;
    Ok((format, file.into()))
}

impl Destinations {
    pub(super) fn wants(&self, wanted: Format) -> bool {
        self.format == wanted || self.files.iter().any(|(format, _)| *format == wanted)
    }

    /// Writes to every destination, even if one fails. `is_quiet` spares the terminal.
    pub(super) fn write(&self, report: &Report, is_quiet: bool) -> Result<(), Error> {
        let to_file = |(format, file): &(Format, PathBuf)| {
            std::fs::write(file, format.render(report, false)).map_err(|error| Error::of_io("write", file, &error))
        };
        let results: Vec<_> = self
            .files
            .iter()
            .map(to_file)
            .chain((!is_quiet || self.is_for_a_program()).then(|| self.print(report)))
            .collect();
        results.into_iter().collect()
    }

    fn print(&self, report: &Report) -> Result<(), Error> {
        // A large report's JSON takes less time to write piece by piece than to hold.
        if self.format == Format::Json {
            let mut stdout = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
            let written = serde_json::to_writer_pretty(&mut stdout, report).map_err(io::Error::from);
            return of_printing(written.and_then(|()| stdout.write_all(b"\n")).and_then(|()| stdout.flush()));
        }
        let with_colour = self.format == Format::Human && takes_colour(self.color);
        let text = self.format.render(report, with_colour);
        print(&text, with_colour)
    }

    /// Whether standard output is for a program, which other lines would confuse.
    pub(super) fn is_for_a_program(&self) -> bool {
        self.format != Format::Human
    }

    pub(super) fn prints_annotations(&self) -> bool {
        self.format == Format::Github
    }
}

pub(super) fn takes_colour(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => stdout_takes_colour(),
        choice => choice == clap::ColorChoice::Always,
    }
}

pub(super) fn stdout_takes_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub(super) fn print(text: &str, with_colour: bool) -> Result<(), Error> {
    let choice = if with_colour { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut stdout = AutoStream::new(io::stdout().lock(), choice);
    of_printing(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

fn of_printing(result: io::Result<()>) -> Result<(), Error> {
    match result {
        // The reader has seen enough, as `head` does; the verdict stands.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::of_io("write", "standard output".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_error(error: &Error) {
    let (red, cyan) = (AnsiColor::BrightRed.on_default().bold(), AnsiColor::Cyan.on_default().bold());
    let help = error.help.as_ref().map(|help| format!("{cyan}help{cyan:#}: {help}\n")).unwrap_or_default();
    // If standard error is closed, there is nobody left to tell.
    let _ = write!(anstream::stderr(), "{red}error{red:#}: {}\n{help}", error.cause);
}

pub(super) fn print_log(lines: &[Message]) {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    // If standard error is closed, there is nobody left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}
