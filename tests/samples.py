"""Synthetic documents, their files in each corpus format, and tiny models that can learn them."""

import io
import json
import random
import tarfile
import zipfile

from sentorder.corpora.documents import Document, write_documents

OPENERS = ["first", "second", "third", "fourth", "fifth", "sixth"]
OPENERS += ["seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"]
WORDS = ["we", "mix", "flour", "water", "salt", "bake", "bread", "slowly", "warm", "oven", "knead"]


def recipes(count, seed, sizes=(3, 4, 5, 6)):
    """Return random documents whose sentences start with "first", "second" and so on.

    Each has a number of sentences drawn from `sizes`.
    """
    rng = random.Random(seed)
    documents = []
    for _ in range(count):
        openers = OPENERS[: rng.choice(sizes)]
        documents.append([f"{opener} {' '.join(rng.choices(WORDS, k=4))} ." for opener in openers])
    return documents


# One document of five sentences, and the same with its last sentence moved to second place.
RECIPE = recipes(1, 4, sizes=[5])[0]
CORRUPTED_RECIPE = [RECIPE[i] for i in (0, 4, 1, 2, 3)]


def eos_lines(documents):
    """Return text with one document per line, and `<eos>` between its sentences."""
    return "".join(" <eos> ".join(document) + "\n" for document in documents)


def as_text(documents):
    """Return text with one sentence per line, and a blank line between documents."""
    return "\n".join("".join(f"{sentence}\n" for sentence in document) for document in documents)


def aan_file(documents):
    """Return text in the format of the AAN corpus: a title line, and then the abstract."""
    return "".join(f"a title\n{' '.join(document)}\n\n" for document in documents)


def btsort_file(documents):
    """Return a B-TSort `test_results.tsv` in which every pair is predicted correctly."""
    lines = []
    for number, document in enumerate(documents, 1):
        size = len(document)
        key = f"{number}-{size}-{size * (size - 1) // 2}"
        for b in range(size):
            for a in range(b):
                lines.append(f"{key}\t{document[a]}\t{document[b]}\t1\t{a}\t{b}\t-1.5\t2\t1\n")
    return "".join(lines)


def zipped(members):
    """Return the bytes of a zip archive. `members` maps each file name to its text."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def sind_archive(splits):
    """Return the bytes of a SIND archive. `splits` maps each split's name to its stories."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for split, stories in splits.items():
            records = [
                [{"story_id": f"{split}{n}", "original_text": s, "worker_arranged_photo_order": i}]
                for n, story in enumerate(stories)
                for i, s in enumerate(story)
            ]
            data = json.dumps({"annotations": records[::-1]}).encode()
            member = tarfile.TarInfo(f"sis/{split}.story-in-sequence.json")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def nsf_archive(awards):
    """Return the bytes of an NSF archive. `awards` maps (year, number) to an abstract's text."""
    members = {"Part1/index.html": "<html>", "Part1/awards_1990/awd_1990_00/links.idx": "x"}
    for (year, number), text in awards.items():
        body = "".join(f"{' ' * 14}{line}\n" for line in text.split("\n"))
        name = f"Part1/awards_{year}/awd_{year}_00/a{number}.txt"
        members[name] = f"Title       : Bread\nFile        : a{number}\nAbstract    :\n{body}"
    return zipped(members)


def prose(document):
    """Return a recipe as a paragraph, with ordinary capitals and punctuation."""
    return " ".join(sentence.capitalize().replace(" .", ".") for sentence in document)


def markdown_page(document):
    """Return Markdown with a heading, code, `document` from line 8 on, and then `RECIPE`."""
    paragraph = prose(document).replace(". ", ".\n")
    return f"# Café\n\n```\nsecond\nfirst\n```\n\n{paragraph}\n\n{prose(RECIPE)}"


def save_tiny_encoder(folder, family="bert", **changes):
    """Save a tiny encoder with random weights, with `changes` to its config. Return `folder`."""
    import torch
    import transformers

    vocabulary = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", ".", *OPENERS, *WORDS]
    tokenizer = transformers.BertTokenizer(
        {word: i for i, word in enumerate(vocabulary)}, model_max_length=128
    )
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=4,
        max_position_embeddings=130,
        pad_token_id=1,
        initializer_range=0.15,
    )
    config.update(changes)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_tiny_language_model(folder, family="llama", steps=0, learning_rate=1e-2, **changes):
    """Save a tiny causal language model, with `changes` to its config. Return `folder`.

    It is trained for `steps` steps on `recipes`. About 120 are enough to learn their order.
    """
    import tokenizers
    import torch
    import transformers

    vocabulary = {w: i for i, w in enumerate(["<s>", "<unk>", "\n", ".", *OPENERS, *WORDS])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Split(
        tokenizers.Regex(r"\w+|[^\w ]"), "removed", invert=True
    )
    defaults = {
        "vocab_size": len(vocabulary),
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "intermediate_size": 64,
        "num_key_value_heads": 2,
        "initializer_range": 0.1,
        "bos_token_id": 0,
        "eos_token_id": 0,
        "pad_token_id": None,
    }
    config = transformers.AutoConfig.for_model(family, **defaults | changes)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    optimizer = torch.optim.Adam(model.parameters(), learning_rate)
    for step in range(steps):
        texts = [" ".join(d) + "\n" for d in recipes(8, step, sizes=[3 + step % 4])]
        tokens = torch.tensor([[0, *tokenizer.encode(text).ids] for text in texts])
        model(tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


def cookbook(files, seed):
    """Return Markdown texts by file name. Each section repeats the two words of its heading."""
    rng = random.Random(seed)
    kinds = [f"{a}{b}al" for a in ("flor", "rur", "coast", "miner") for b in ("ic", "on", "ent")]
    foods = [f"{a}{b}cake" for a in ("oat", "rye", "nut", "fig") for b in ("pan", "pot", "tin")]

    def section():
        title = f"{rng.choice(kinds)} {rng.choice(foods)}"
        lines = [f"{' '.join(rng.choices(WORDS, k=9))} for the {title}." for _ in range(3)]
        lines += [f"{' '.join(rng.choices(WORDS + OPENERS, k=9))}." for _ in range(9)]
        return f"## {title.capitalize()}\n\n{' '.join(lines)}\n\n"

    return {f"{number}.md": section() + section() for number in range(files)}


def reviews_table(products, seed):
    """Return a TSV table in FewSum's format. Each review shares one sentence with its summary."""
    rng = random.Random(seed)
    rows = [["group_id", *(f"rev{i}" for i in range(1, 7)), "summ1"]]
    for number, summary in enumerate(recipes(products, seed, sizes=[3])):
        asides = [f"I met {rng.random():.6f} cousins of {rng.random():.6f}." for _ in range(6)]
        reviews = [f"{aside} {prose([summary[i % 3]])}" for i, aside in enumerate(asides)]
        rows.append([str(number), *reviews, prose(summary)])
    return "".join("\t".join(row) + "\n" for row in rows)


def write_splits(folder):
    """Write train, dev and test splits of recipes to a folder, and return it."""
    for seed, (name, count) in enumerate({"train": 60, "dev": 15, "test": 15}.items()):
        documents = [Document(str(i), d) for i, d in enumerate(recipes(count, seed))]
        write_documents(folder / f"{name}.parquet", documents)
    return folder
