//! The two models: one places a sentence among others, and one says whether a sentence follows from another.

use candle_core::{DType, Device, Error, Result, Tensor};
use candle_nn::VarBuilder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::Tokenizer;

use super::encoder::{self, Config, Dense, Encoder, MAX_TOKENS};

/// The bytes of a model.
pub(super) struct Files {
    pub config: Vec<u8>,
    pub tokenizer: Vec<u8>,
    pub weights: Vec<u8>,
}

impl Files {
    fn config<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.config).map_err(Error::wrap)
    }

    fn tokenizer(&self) -> Result<Tokenizer> {
        let mut tokenizer = Tokenizer::from_bytes(&self.tokenizer).map_err(Error::msg)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::msg)?;
        Ok(tokenizer)
    }

    fn weights(&self) -> Result<VarBuilder<'_>> {
        VarBuilder::from_slice_safetensors(&self.weights, DType::F32, &Device::Cpu)
    }
}

/// A BERT whose rows are averaged.
pub(super) struct Embedder {
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub(super) fn load(files: &Files) -> Result<Self> {
        let encoder = Encoder::load(&files.config()?, &files.weights()?)?;
        Ok(Self { tokenizer: files.tokenizer()?, encoder })
    }

    /// A vector for each text, of no particular length.
    pub(super) fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let encodings = self.tokenizer.encode_batch_fast(texts.to_vec(), true).map_err(Error::msg)?;
        let inputs: Vec<_> =
            encodings.iter().map(|text| text.get_ids()[..text.len().min(MAX_TOKENS)].to_vec()).collect();
        encoder::in_batches(&inputs, |batch| {
            encoder::split(&self.encoder.encode(batch)?, batch).map(|rows| rows?.mean(0)?.to_vec1()).collect()
        })
    }
}

/// How likely it is that a sentence follows from another, and that it contradicts it.
#[derive(Clone, Copy, Default)]
pub(super) struct Odds {
    pub follows: f32,
    pub contradicts: f32,
}

/// A DeBERTa that was tuned for natural language inference.
pub(super) struct Entailer {
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooler: Dense,
    classifier: Dense,
    labels: Labels,
}

#[derive(Deserialize)]
struct Classes {
    #[serde(flatten)]
    shape: Config,
    label2id: Labels,
}

#[derive(Deserialize)]
struct Labels {
    entailment: usize,
    contradiction: usize,
}

impl Entailer {
    pub(super) fn load(files: &Files) -> Result<Self> {
        let Classes { shape, label2id: labels } = files.config()?;
        let weights = files.weights()?;
        let (tokenizer, encoder) = rayon::join(|| files.tokenizer(), || Encoder::load(&shape, &weights.pp("deberta")));
        Ok(Self {
            tokenizer: tokenizer?,
            encoder: encoder?,
            pooler: Dense::load(&weights.pp("pooler.dense"))?.with_gelu(),
            classifier: Dense::load(&weights.pp("classifier"))?,
            labels,
        })
    }

    /// The odds of each second sentence, given the first. A pair too long to be read whole gets none.
    pub(super) fn weigh(&self, pairs: &[[&str; 2]]) -> Result<Vec<Odds>> {
        let pairs: Vec<(_, _)> = pairs.iter().map(|&pair| pair.into()).collect();
        let encodings = self.tokenizer.encode_batch_fast(pairs, true).map_err(Error::msg)?;
        let fits = |pair: &tokenizers::Encoding| pair.len() <= MAX_TOKENS;
        let inputs: Vec<_> = encodings.iter().filter(|pair| fits(pair)).map(|pair| pair.get_ids().to_vec()).collect();
        let mut odds = encoder::in_batches(&inputs, |batch| self.weigh_batch(batch))?.into_iter();
        Ok(encodings.iter().map(|pair| fits(pair).then(|| odds.next()).flatten().unwrap_or_default()).collect())
    }

    fn weigh_batch(&self, batch: &[Vec<u32>]) -> Result<Vec<Odds>> {
        let rows = self.encoder.encode(batch)?;
        let firsts = encoder::split(&rows, batch).map(|rows| rows?.get(0)).collect::<Result<Vec<_>>>()?;
        let logits = self.classifier.apply(&self.pooler.apply(&Tensor::stack(&firsts, 0)?)?)?;
        let Labels { entailment, contradiction } = self.labels;
        let odds = |shares: Vec<f32>| Odds { follows: shares[entailment], contradicts: shares[contradiction] };
        Ok(candle_nn::ops::softmax_last_dim(&logits)?.to_vec2()?.into_iter().map(odds).collect())
    }
}
