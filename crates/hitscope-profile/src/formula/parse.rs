//! Reading a formula.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

use super::{FUNCTIONS, Formula, OPERATORS, REGISTERS};

/// Together they bound how deeply a formula is nested.
const LONGEST_TEXT: usize = 4000;
const MOST_BRACKETS: u32 = 32;
/// Its own words, and Lua's.
const RESERVED: &str = "ram word cpu and or break do else elseif end false for function goto if in local nil not \
    repeat return then true until while";

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl Formula {
    /// Whether a formula can use this word as a name.
    pub fn is_name(word: &str) -> bool {
        let is_taken = RESERVED.split(' ').any(|own| own == word) || FUNCTIONS.iter().any(|(_, name)| *name == word);
        word.chars().all(is_in_word) && word.starts_with(|first: char| !first.is_ascii_digit()) && !is_taken
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: u32,
}

impl<'a> Parser<'a> {
    /// A word, a number or a sign. It is empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let word = rest.strip_prefix('$').unwrap_or(rest);
        let after_word = word.trim_start_matches(is_in_word);
        let length = match rest.chars().next() {
            None => 0,
            Some(_) if after_word.len() < word.len() => rest.len() - after_word.len(),
            Some(_) if rest.starts_with("==") || rest.starts_with("//") => 2,
            Some(sign) => sign.len_utf8(),
        };
        &rest[..length]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        ensure!(self.next() == wanted, "`{wanted}` is missing");
        Ok(())
    }

    fn enclosed(&mut self, open: &str, close: &str) -> Result<Formula> {
        self.expect(open)?;
        self.depth += 1;
        ensure!(self.depth <= MOST_BRACKETS, "it has too many brackets");
        let inner = self.binding_at_least(0)?;
        self.depth -= 1;
        self.expect(close)?;
        Ok(inner)
    }

    fn binding_at_least(&mut self, least: u8) -> Result<Formula> {
        let mut formula = self.signed_operand()?;
        while let Some(&(operator, _, binding)) = OPERATORS
            .iter()
            .find(|&&(_, sign, binding)| sign == self.peek() && binding >= least)
        {
            self.next();
            formula = formula.with(operator, self.binding_at_least(binding + 1)?);
        }
        Ok(formula)
    }

    fn signed_operand(&mut self) -> Result<Formula> {
        if self.peek() != "-" {
            return self.operand();
        }
        self.next();
        Ok(Formula::Number(0) - self.operand()?)
    }

    fn operand(&mut self) -> Result<Formula> {
        if self.peek() == "(" {
            return self.enclosed("(", ")");
        }
        let word = self.next();
        if let Some(&(function, _)) = FUNCTIONS.iter().find(|(_, name)| *name == word) {
            return Ok(self.enclosed("(", ")")?.passed_to(function));
        }
        match word {
            "" => bail!("it ends too soon"),
            "ram" => Ok(Formula::byte_at(self.enclosed("[", "]")?)),
            "word" => word_from(self.enclosed("(", ")")?),
            "cpu" => self.register(),
            _ if Formula::is_name(word) => self.named(word),
            _ => number(word),
        }
    }

    fn register(&mut self) -> Result<Formula> {
        self.expect(".")?;
        let wanted = self.next();
        let found = REGISTERS.iter().find(|(_, name)| *name == wanted);
        let &(register, _) = found.context("the registers are cpu.a, cpu.x, cpu.y, cpu.s and cpu.p")?;
        Ok(Formula::Register(register))
    }

    fn named(&mut self, name: &str) -> Result<Formula> {
        let offset = (self.peek() == "[").then(|| self.enclosed("[", "]")).transpose()?;
        Ok(Formula::Named {
            name: name.into(),
            offset: offset.map(Box::new),
            is_word: false,
        })
    }
}

fn word_from(low_byte: Formula) -> Result<Formula> {
    match low_byte {
        Formula::Byte(address) => Ok(Formula::Word(address)),
        Formula::Named { name, offset, .. } => Ok(Formula::Named {
            name,
            offset,
            is_word: true,
        }),
        _ => bail!("`word` takes its low byte, as in word(ram[0x40])"),
    }
}

fn number(word: &str) -> Result<Formula> {
    let parsed = match word.strip_prefix("0x").or_else(|| word.strip_prefix('$')) {
        Some(digits) => i32::from_str_radix(digits, 16),
        None => word.parse(),
    };
    let number = parsed.ok().with_context(|| format!("`{word}` is no number or name"))?;
    Ok(Formula::Number(number))
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(
            text.len() <= LONGEST_TEXT,
            "a formula has at most {LONGEST_TEXT} letters"
        );
        let mut parser = Parser { rest: text, depth: 0 };
        let reason = match parser.binding_at_least(0) {
            Ok(formula) if parser.peek().is_empty() => return Ok(formula),
            Ok(_) => format!("`{}` is out of place", parser.peek()),
            Err(error) => error.to_string(),
        };
        bail!("in the formula `{}`, {reason}", text.trim())
    }
}
