## What a game has told its server that lasts, kept so that a new server can be told it too.
##
## It is handed every time, and owns no socket. clients/state-vectors.json holds its rules.

const Rules := preload("rules.gd")

const MAX_KEYS := 4096  # of one kind, such as emitters; past it the oldest is forgotten
const MAX_WAITING := 256
const RECENT_SECONDS := 1.0  # a refusal can be for any play that is this recent

## The last one that the server named, which may have followed the one that the game started.
var track := ""

var _kinds := {}  # by kind, key and item: [serial, time sent, address and arguments, is_place]
var _waiting: Array[Dictionary] = []  # commands under /at: {beat, sent_at, address, args}
var _awaited := {}  # the emitters whose end is yet to be told, with the time of their last play
var _heard_until := -INF
var _polled_beat := -INF
var _serial := 0


func remember(address: String, args: Array, now: float) -> void:
	var found := Rules.rule_of(address, args)
	var rule: Dictionary = found[0]
	var words: Array = found[1]
	var traits: Array = rule.get("traits", [])
	for word: Variant in words:
		if word is float and not is_finite(word):
			return  # the server refuses it, and keeps what it had
	if rule.has("inner"):
		if words.size() > rule.inner:
			var beat: Variant = words[0] if "timed" in traits else ""
			_hold(beat, str(words[rule.inner]), words.slice(rule.inner + 1), now)
		return
	if "jumps" in traits:
		_waiting.clear()
	for template: Array in rule.get("forgets", []):
		var path := Rules.path_of(template, words)
		if path.size() > 1:
			_kinds.get(path[0], {}).erase(path[1])
		else:
			_kinds.erase(path[0])
	if rule.has("slot"):
		var slot := Rules.path_of(rule.slot, words)
		var keys: Dictionary = _kinds.get_or_add(slot[0], {})
		var items: Dictionary = keys.get_or_add(slot[1] if slot.size() > 1 else "", {})
		var item := " ".join(slot.slice(2))
		if not ("standing" in traits and items.has(item) and items[item][2] == [address] + args):
			_serial += 1
			items[item] = [_serial, now, [address] + args, "place" in traits]
		_bound(keys)
	if "awaited" in traits and not words.is_empty():
		_awaited[str(int(words[0])) if words[0] is float else str(words[0])] = now
		_bound(_awaited)


## A poll was answered, so the server has had all that was sent before it. No beat is -INF.
func on_poll(sent: float, beat: float) -> void:
	if sent > _heard_until:
		_heard_until = sent
		_polled_beat = beat
	while not _waiting.is_empty():
		var first := -1
		for index in _waiting.size():
			var each := _waiting[index]
			if each.beat <= beat and each.sent_at < sent:
				if first < 0 or each.beat < _waiting[first].beat:
					first = index
		if first < 0:
			return
		var due: Dictionary = _waiting.pop_at(first)
		remember(due.address, due.args, sent)


## The next server that is found is another one, and has had nothing.
func forget_server() -> void:
	_heard_until = -INF


## The commands for a server that has been found, each as an address and its arguments. The beat is
## null if the music had stopped. One that has not restarted is told only what it may have missed.
func restoring(now: float, restarted: bool, beat: Variant) -> Array[Array]:
	var entries := []
	for keys: Dictionary in _kinds.values():
		for items: Dictionary in keys.values():
			entries.append_array(items.values())
	entries.sort()
	var heard: Array[Array] = []
	var unheard: Array[Array] = []
	for entry: Array in entries:
		var words: Array = entry[2] if entry[3] else ["/restore", now - entry[1]] + entry[2]
		(heard if entry[1] <= _heard_until else unheard).append(words)
	if _kinds.get("music") or _kinds.get("loop") or _kinds.get("action"):
		var polled: Variant = _polled_beat if is_finite(_polled_beat) else beat
		var rejoining := ["/beat/rejoin", polled, beat] + ([track] if track else [])
		heard.append(["/beat/stop"] if beat == null else rejoining)
	for each in _waiting:
		if restarted or each.sent_at > _heard_until:
			unheard.append(["/at", each.beat, each.address] + each.args)
	if not restarted:
		heard.clear()
	return heard + unheard + _asking(-INF)


## A refused play has no end. These commands bring one for each emitter that is silent.
func on_refusal(text: String, now: float) -> Array[Array]:
	return _asking(now - RECENT_SECONDS if text.begins_with("/emitter/play") else INF)


func on_finished(id: String) -> void:
	_awaited.erase(id)


## The emitters whose end no server will tell. Their loops are still kept.
func give_up() -> Array:
	var ids := _awaited.keys()
	_awaited.clear()
	return ids


# With text for its beat, the command counts as given at once.
func _hold(beat: Variant, address: String, args: Array, now: float) -> void:
	var rule: Dictionary = Rules.rule_of(address, args)[0]
	if not (beat is int or beat is float):
		remember(address, args, now)
	elif rule.has("slot") or rule.has("forgets"):
		_waiting.append({"beat": beat, "sent_at": now, "address": address, "args": args})
		if _waiting.size() > MAX_WAITING:
			_waiting.pop_front()


func _asking(since: float) -> Array[Array]:
	var commands: Array[Array] = []
	for id: String in _awaited:
		if _awaited[id] >= since:
			commands.append(["/emitter/await", id])
	return commands


func _bound(mapping: Dictionary) -> void:
	if mapping.size() > MAX_KEYS:
		for oldest: String in mapping:
			mapping.erase(oldest)
			return
