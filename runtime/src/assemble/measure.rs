//! The size of joined pieces, with as little use of the tokenizer as exactness allows.

use super::draft::{Draft, passage};
use super::piece::{Form, Piece};
use crate::catalog::contents::Catalog;
use crate::catalog::unit::Kind;
use crate::text::count::seams::{Seams, gap};
use crate::text::count::tokenizer::Cost;

/// The characters of these pieces, joined.
#[inline]
pub fn chars<'a>(pieces: impl Iterator<Item = &'a Piece>) -> usize {
    let (total, _) = written(pieces).fold((0, 0), |(total, gap), piece| {
        (
            total + gap + piece.shape.chars as usize,
            usize::from(piece.shape.gap),
        )
    });
    total
}

#[inline]
fn written<'a, I: Iterator<Item = &'a Piece>>(
    pieces: I,
) -> std::iter::Filter<I, impl FnMut(&&'a Piece) -> bool + Clone> {
    pieces.filter(|piece: &&Piece| piece.place.form != Form::Beside)
}

#[derive(Clone, Copy)]
pub struct Measure<'a> {
    pub catalog: &'a Catalog,
    pub draft: &'a Draft,
}

impl<'a> Measure<'a> {
    #[inline]
    pub fn cost(self, piece: &Piece) -> Cost {
        let cost = piece.cost.get_or_count(|| self.count(piece));
        let joined = if piece.shape.gap == 0 {
            cost.alone
        } else {
            cost.joined
        };
        Cost { joined, ..cost }
    }

    #[cold]
    fn count(self, piece: &Piece) -> Cost {
        let Some(own) = self.draft.own(piece).filter(|own| !own.is_static) else {
            return self.catalog.cost(passage(self.catalog, piece));
        };
        let tokenizer = &self.catalog.tokenizer;
        let stretches = self.draft.uncounted[own.uncounted.clone()].iter();
        let mut texts = stretches.map(|stretch| &self.draft.buffer[stretch.clone()]);
        let last = tokenizer.cost(texts.next_back().unwrap_or_default(), gap(self.text(piece)));
        let body = own.counted + texts.map(|text| tokenizer.count(text)).sum::<u32>();
        Cost {
            alone: body + last.alone,
            joined: body + last.joined,
        }
    }

    #[inline]
    pub fn text(self, piece: &Piece) -> &'a str {
        self.draft.text(self.catalog, piece)
    }

    /// The tokens that a piece adds to the provider's list of tools.
    #[inline]
    pub fn schema_tokens(self, piece: &Piece) -> usize {
        match piece.kind {
            Kind::Tool => {
                self.catalog
                    .cost(&self.catalog[piece.place.unit].text)
                    .alone as usize
            }
            _ => 0,
        }
    }

    /// What to add to the costs of two neighbours; `None` if only the whole text can tell.
    #[inline]
    pub fn join(self, before: &Piece, after: &Piece) -> Option<i32> {
        let tokenizer = &self.catalog.tokenizer;
        if after.shape.opens && tokenizer.seams != Seams::Unknown {
            return Some(0);
        }
        tokenizer.join(self.text(before), before.shape.gap(), self.text(after))
    }

    /// The exact tokens of the text of these pieces, joined.
    #[inline]
    pub fn tokens<'p>(self, mut pieces: impl Iterator<Item = &'p Piece> + Clone) -> usize {
        let mut total = 0;
        let mut previous: Option<&Piece> = None;
        for piece in written(pieces.clone()) {
            if let Some(previous) = previous {
                let Some(extra) = self.join(previous, piece) else {
                    return self.count_whole(&mut pieces);
                };
                total += i64::from(self.cost(previous).joined) + i64::from(extra);
            }
            previous = Some(piece);
        }
        (total + previous.map_or(0, |last| i64::from(self.cost(last).alone))) as usize
    }

    #[cold]
    pub fn count_whole(self, pieces: &mut dyn Iterator<Item = &Piece>) -> usize {
        let mut text = String::new();
        self.draft.write(self.catalog, written(pieces), &mut text);
        self.catalog.tokenizer.count(&text) as usize
    }

    /// What `max_tokens` limits: the text of these pieces, and the schemas of their tools.
    pub fn charge<'p>(self, pieces: impl Iterator<Item = &'p Piece> + Clone) -> usize {
        self.tokens(pieces.clone()) + pieces.map(|piece| self.schema_tokens(piece)).sum::<usize>()
    }

    /// Whether the charge of these pieces is within `limit`. Counts only if the bound cannot tell.
    #[inline]
    pub fn fits<'p>(self, pieces: impl Iterator<Item = &'p Piece> + Clone, limit: usize) -> bool {
        self.surely_fits(pieces.clone(), limit) || self.charge(pieces) <= limit
    }

    /// Whether the pieces are within `limit` if each byte that is not yet counted is a token.
    #[inline]
    pub fn surely_fits<'p>(self, pieces: impl Iterator<Item = &'p Piece>, limit: usize) -> bool {
        let tokenizer = &self.catalog.tokenizer;
        let (mut tokens, mut bytes, mut are_seams_safe) = (0, 0, tokenizer.seams != Seams::Unknown);
        let mut whole_bytes = 0;
        for piece in pieces {
            if piece.kind == Kind::Tool {
                let definition = &self.catalog[piece.place.unit].text;
                let size = definition
                    .cost
                    .get()
                    .map_or(definition.text.len(), |cost| cost.alone as usize);
                (bytes, whole_bytes) = (bytes + size, whole_bytes + size);
            }
            if piece.place.form == Form::Beside {
                continue;
            }
            let length = self.text(piece).len() + 2;
            whole_bytes += length;
            are_seams_safe &= piece.shape.opens;
            match (piece.cost.get(), self.draft.own(piece)) {
                (Some(cost), _) => tokens += cost.alone.max(cost.joined) as usize,
                (None, None) => bytes += length,
                (None, Some(own)) => {
                    let stretches = self.draft.uncounted[own.uncounted.clone()].iter();
                    bytes += stretches.map(ExactSizeIterator::len).sum::<usize>() + 2;
                    tokens += own.counted as usize;
                }
            }
        }
        if !are_seams_safe {
            (tokens, bytes) = (0, whole_bytes);
        }
        (tokenizer.byte_bound || bytes == 0) && tokens + bytes <= limit
    }
}
