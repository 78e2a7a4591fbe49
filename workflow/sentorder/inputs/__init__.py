"""Read a user's file as passages or orders, and write it back with its units reordered.

A unit is a sentence, a paragraph or a list item. A passage is a run of units that may be reordered
together. Commands get the passages of a file from `reading.read_user_file`.

A draft is a file that is one piece of writing, such as a Markdown page. In any other file, each
passage is a separate document. A `place` argument says where a value was read, for messages.
"""
