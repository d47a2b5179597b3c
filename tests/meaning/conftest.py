import pytest


@pytest.fixture(scope="session")
def tiny_checker(tmp_path_factory):
    """Makes the folder of a small NLI model with random weights and these labels."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    def make(*labels):
        folder = tmp_path_factory.mktemp("nli")
        letters = "abcdefghijklmnopqrstuvwxyz0123456789."
        words = [
            "[PAD]",
            "[UNK]",
            "[CLS]",
            "[SEP]",
            "[MASK]",
            *letters,
            *(f"##{c}" for c in letters),
        ]
        BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
        config = BertConfig(
            vocab_size=len(words), hidden_size=8, num_hidden_layers=1, num_attention_heads=1,
            intermediate_size=8, max_position_embeddings=128, initializer_range=0.5,
            id2label=dict(enumerate(labels)),
        )  # fmt: skip
        with torch.random.fork_rng():
            torch.manual_seed(0)
            BertForSequenceClassification(config).save_pretrained(folder)
        return str(folder)

    return make
