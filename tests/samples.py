"""Made-up documents whose order a tiny model can learn, in each upstream format."""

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
    rng = random.Random(seed)
    return [
        [
            f"{opener} {' '.join(rng.choices(WORDS, k=4))} ."
            for opener in OPENERS[: rng.choice(sizes)]
        ]
        for _ in range(count)
    ]


def eos_lines(documents):
    return "".join(" <eos> ".join(document) + "\n" for document in documents)


def as_text(documents):
    return "\n".join("".join(f"{sentence}\n" for sentence in document) for document in documents)


def aan_file(documents):
    return "".join(f"a title\n{' '.join(document)}\n\n" for document in documents)


def btsort_file(documents):
    return "".join(
        f"{number}-{len(d)}-{len(d) * (len(d) - 1) // 2}\t{d[a]}\t{d[b]}\t1\t{a}\t{b}\t-1.5\t2\t1\n"
        for number, d in enumerate(documents, 1)
        for b in range(len(d))
        for a in range(b)
    )


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def sind_archive(splits):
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
    """`awards` maps (year, number) to the text of an abstract."""
    members = {"Part1/index.html": "<html>", "Part1/awards_1990/awd_1990_00/links.idx": "x"}
    for (year, number), text in awards.items():
        body = "".join(f"{' ' * 14}{line}\n" for line in text.split("\n"))
        name = f"Part1/awards_{year}/awd_{year}_00/a{number}.txt"
        members[name] = f"Title       : Bread\nFile        : a{number}\nAbstract    :\n{body}"
    return zipped(members)


def prose(document):
    return " ".join(sentence.capitalize().replace(" .", ".") for sentence in document)


def save_tiny_encoder(folder, family="bert", **changes):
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


def save_tiny_language_model(folder, family="llama", steps=0, rate=1e-2, **changes):
    """After some `steps` of training, it knows the order of `recipes`."""
    import tokenizers
    import torch
    import transformers

    vocabulary = {w: i for i, w in enumerate(["<s>", "<unk>", "\n", ".", *OPENERS, *WORDS])}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Split(
        tokenizers.Regex(r"\w+|[^\w ]"), "removed", invert=True
    )
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes |= {"intermediate_size": 64, "num_key_value_heads": 2, "initializer_range": 0.1}
    marks = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": None}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(vocabulary), **sizes | marks | changes
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    optimizer = torch.optim.Adam(model.parameters(), rate)
    for step in range(steps):
        texts = [" ".join(d) + "\n" for d in recipes(8, step, sizes=[3 + step % 4])]
        tokens = torch.tensor([[0, *splitter.encode(text).ids] for text in texts])
        model(tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=splitter).save_pretrained(folder)
    return folder


def cookbook(files, seed):
    """Return Markdown files in which a section keeps coming back to the two words of its title."""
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
    """Return FewSum's columns. Every review has one sentence that the summary shares."""
    rng = random.Random(seed)
    rows = [["group_id", *(f"rev{i}" for i in range(1, 7)), "summ1"]]
    for number, summary in enumerate(recipes(products, seed, sizes=[3])):
        asides = [f"I met {rng.random():.6f} cousins of {rng.random():.6f}." for _ in range(6)]
        reviews = [f"{aside} {prose([summary[i % 3]])}" for i, aside in enumerate(asides)]
        rows.append([str(number), *reviews, prose(summary)])
    return "".join("\t".join(row) + "\n" for row in rows)


def write_splits(folder):
    for seed, (name, count) in enumerate({"train": 60, "dev": 15, "test": 15}.items()):
        documents = [Document(str(i), d) for i, d in enumerate(recipes(count, seed))]
        write_documents(folder / f"{name}.parquet", documents)
    return folder
