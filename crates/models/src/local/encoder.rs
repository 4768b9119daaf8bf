//! The transformer that BERT and DeBERTa share, for inference on short texts.
//!
//! The texts of a batch lie end to end in one matrix, and only attention looks at them one by one. So nothing is padded
//! or masked, and a text's result does not depend on its neighbours.

use candle_core::{CpuStorage, D, DType, Device, InplaceOp2, Layout, Result, Tensor};
use candle_nn::{LayerNorm, Module, VarBuilder};
use rayon::prelude::*;
use serde::Deserialize;

/// The longest input. DeBERTa tells distances apart exactly up to here, and both models were tuned on shorter texts.
pub(super) const MAX_TOKENS: usize = 128;
/// Enough rows to keep the matrix product busy, and few enough for a batch to stay in the processor's cache.
const BATCH_TOKENS: usize = 512;

/// The part of a model's `config.json` that its shape depends on.
#[derive(Deserialize)]
pub(super) struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f64,
    /// Half the rows of DeBERTa's table of distances. BERT has none.
    position_buckets: Option<usize>,
}

pub(super) struct Encoder {
    /// As stored, which may be in half precision: a batch needs only a few of its rows.
    words: Tensor,
    /// What BERT adds to the word in each position.
    positions: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    /// DeBERTa's queries and keys of each distance, by head.
    distances: Option<(Tensor, Tensor)>,
    mix: Dense,
    mix_norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
    norm: LayerNorm,
}

/// Applies `work` to batches of `inputs` in parallel, and gives its results in their order.
pub(super) fn in_batches<T: Send>(
    inputs: &[Vec<u32>],
    work: impl Fn(&[Vec<u32>]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let mut tokens = 0;
    let fits = |previous: &Vec<u32>, _: &Vec<u32>| {
        tokens = if tokens + previous.len() < BATCH_TOKENS { tokens + previous.len() } else { 0 };
        tokens != 0
    };
    let batches: Vec<_> = inputs.chunk_by(fits).collect();
    let results: Vec<_> = batches.into_par_iter().with_max_len(1).map(&work).collect::<Result<_>>()?;
    Ok(results.into_iter().flatten().collect())
}

impl Encoder {
    pub(super) fn load(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        let (table, stack) = (weights.pp("embeddings"), weights.pp("encoder"));
        let norm = |weights: VarBuilder<'_>| candle_nn::layer_norm(config.hidden_size, config.layer_norm_eps, weights);
        let heads = config.num_attention_heads;
        let distances = config.position_buckets.map(|zero| {
            let rows = stack.get_unchecked("rel_embeddings.weight")?;
            norm(stack.pp("LayerNorm"))?.forward(&rows.narrow(0, zero + 1 - MAX_TOKENS, 2 * MAX_TOKENS - 1)?)
        });
        let distances = distances.transpose()?;
        let layer = |number: usize| {
            let weights = stack.pp("layer").pp(number);
            let suffix = if distances.is_some() { "_proj" } else { "" };
            let attention = |name: &str| Dense::load(&weights.pp(format!("attention.self.{name}{suffix}")));
            let (query, key) = (attention("query")?, attention("key")?);
            let project =
                |rows| -> Result<_> { Ok((by_head(&query.apply(rows)?, heads)?, by_head(&key.apply(rows)?, heads)?)) };
            Ok(Layer {
                distances: distances.as_ref().map(project).transpose()?,
                query,
                key,
                value: attention("value")?,
                mix: Dense::load(&weights.pp("attention.output.dense"))?,
                mix_norm: norm(weights.pp("attention.output.LayerNorm"))?,
                widen: Dense::load(&weights.pp("intermediate.dense"))?.with_gelu(),
                narrow: Dense::load(&weights.pp("output.dense"))?,
                norm: norm(weights.pp("output.LayerNorm"))?,
            })
        };
        let positions = || {
            let first_text = table.get_unchecked("token_type_embeddings.weight")?.get(0)?;
            table.get_unchecked("position_embeddings.weight")?.broadcast_add(&first_text)
        };
        Ok(Self {
            words: table.get_unchecked_dtype("word_embeddings.weight", DType::F16)?,
            positions: distances.is_none().then(positions).transpose()?,
            norm: norm(table.pp("LayerNorm"))?,
            layers: (0..config.num_hidden_layers).into_par_iter().map(layer).collect::<Result<_>>()?,
            heads,
        })
    }

    /// One row for each token of each text, of which none is empty or longer than [`MAX_TOKENS`].
    pub(super) fn encode(&self, texts: &[Vec<u32>]) -> Result<Tensor> {
        let rows_of = |table: &Tensor, rows: Vec<u32>| table.index_select(&Tensor::new(rows, &Device::Cpu)?, 0);
        let mut hidden = rows_of(&self.words, texts.concat())?.to_dtype(DType::F32)?;
        if let Some(positions) = &self.positions {
            hidden = (hidden + rows_of(positions, texts.iter().flat_map(|text| 0..text.len() as u32).collect())?)?;
        }
        hidden = self.norm.forward(&hidden)?;
        for layer in &self.layers {
            hidden = layer.apply(&hidden, texts, self.heads)?;
        }
        Ok(hidden)
    }
}

/// The rows of each text.
pub(super) fn split<'a>(rows: &'a Tensor, texts: &'a [Vec<u32>]) -> impl Iterator<Item = Result<Tensor>> + 'a {
    texts.iter().scan(0, |start, text| {
        *start += text.len();
        Some(rows.narrow(0, *start - text.len(), text.len()))
    })
}

fn by_head(rows: &Tensor, heads: usize) -> Result<Tensor> {
    rows.reshape((rows.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

impl Layer {
    fn apply(&self, hidden: &Tensor, texts: &[Vec<u32>], heads: usize) -> Result<Tensor> {
        let (queries, keys, values) = (self.query.apply(hidden)?, self.key.apply(hidden)?, self.value.apply(hidden)?);
        let of_texts = split(&queries, texts).zip(split(&keys, texts)).zip(split(&values, texts));
        let attended = of_texts.map(|((queries, keys), values)| {
            self.attend(&by_head(&queries?, heads)?, &by_head(&keys?, heads)?, &by_head(&values?, heads)?)
        });
        let attended = Tensor::cat(&attended.collect::<Result<Vec<_>>>()?, 0)?;
        let mixed = self.mix_norm.forward(&(self.mix.apply(&attended)? + hidden)?)?;
        self.norm.forward(&(self.narrow.apply(&self.widen.apply(&mixed)?)? + mixed)?)
    }

    fn attend(&self, queries: &Tensor, keys: &Tensor, values: &Tensor) -> Result<Tensor> {
        let (heads, length, width) = queries.dims3()?;
        let mut scores = queries.matmul(&keys.t()?)?;
        let mut terms = 1;
        if let Some((distance_queries, distance_keys)) = &self.distances {
            let span = 2 * length - 1;
            // The score of tokens i and j takes the column for i - j, from the row of i and from that of j.
            let lookup = |tokens: &Tensor, distances: &Tensor, row: fn(usize, usize) -> usize| {
                let pairs = (0..length).flat_map(|i| (0..length).map(move |j| (i, j)));
                let places: Vec<_> = pairs.map(|(i, j)| (row(i, j) * span + length - 1 + i - j) as u32).collect();
                let all = tokens.matmul(&distances.narrow(1, MAX_TOKENS - length, span)?.t()?)?.flatten_from(1)?;
                all.index_select(&Tensor::new(places, &Device::Cpu)?, 1)?.reshape((heads, length, length))
            };
            scores = (scores + lookup(queries, distance_keys, |i, _| i)? + lookup(keys, distance_queries, |_, j| j)?)?;
            terms = 3;
        }
        let shares = candle_nn::ops::softmax_last_dim(&(scores / ((terms * width) as f64).sqrt())?)?;
        shares.matmul(values)?.transpose(0, 1)?.flatten_from(D::Minus2)
    }
}

/// A fully connected layer. Its bias and activation take one pass in place, which candle's own take several copies for.
pub(super) struct Dense {
    weight: Tensor,
    bias: Tensor,
    gelu: bool,
}

impl Dense {
    pub(super) fn load(weights: &VarBuilder<'_>) -> Result<Self> {
        let weight = weights.get_unchecked("weight")?.t()?.contiguous()?;
        Ok(Self { weight, bias: weights.get_unchecked("bias")?, gelu: false })
    }

    pub(super) fn with_gelu(self) -> Self {
        Self { gelu: true, ..self }
    }

    pub(super) fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        let product = rows.matmul(&self.weight)?;
        product.inplace_op2(&self.bias, self)?;
        Ok(product)
    }
}

impl InplaceOp2 for Dense {
    fn name(&self) -> &'static str {
        "bias"
    }

    fn cpu_fwd(&self, product: &mut CpuStorage, _: &Layout, bias: &CpuStorage, _: &Layout) -> Result<()> {
        let (CpuStorage::F32(product), CpuStorage::F32(bias)) = (product, bias) else {
            candle_core::bail!("the weights are not numbers of single precision")
        };
        for row in product.chunks_exact_mut(bias.len()) {
            row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
            if self.gelu {
                row.iter_mut().for_each(|value| *value = gelu(*value));
            }
        }
        Ok(())
    }
}

/// By formula 7.1.28 of Abramowitz and Stegun, which has no branch or exponential and so is vectorised.
#[inline]
fn gelu(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 7] =
        [4.306_38e-5, 2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 0.042_282_01, 0.070_523_08, 1.0];
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let base = COEFFICIENTS.iter().fold(0.0, |sum, coefficient| sum * z + coefficient);
    let erf = 1.0 - (0..4).fold(1.0 / base, |power: f32, _| power * power);
    0.5 * (x + x.abs() * erf)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_within_rounding_of_the_exact_one() {
        let inputs: Vec<f32> = (-400..400).map(|step| step as f32 / 20.0).collect();
        let exact = Tensor::new(&inputs[..], &Device::Cpu).unwrap().gelu_erf().unwrap().to_vec1::<f32>().unwrap();
        for (input, exact) in inputs.into_iter().zip(exact) {
            assert!((gelu(input) - exact).abs() < 1e-5, "{input}");
        }
    }

    #[test]
    fn batches_keep_every_input_in_order() {
        let inputs: Vec<_> = (0..300).map(|number| vec![number; 1 + number as usize % MAX_TOKENS]).collect();
        let firsts = in_batches(&inputs, |batch| {
            assert!(batch.concat().len() <= BATCH_TOKENS + MAX_TOKENS);
            Ok(batch.iter().map(|input| input[0]).collect())
        });
        assert_eq!(firsts.unwrap(), (0..300).collect::<Vec<_>>());
    }
}
