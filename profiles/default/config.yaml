# Each job takes a lock that dies with it, so a killed run needs no --unlock.
nolock: true
# A job moves its files into place only once they are whole, so none need be deleted or redone.
keep-incomplete: true
ignore-incomplete: true
scheduler: greedy
