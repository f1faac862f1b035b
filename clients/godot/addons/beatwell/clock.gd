## A smooth local copy of the server's heard beat. It is handed every time, in seconds.
##
## The server read its beat between a poll's sending and the reply's arrival, so each reply bounds
## the time at which beat 0 was heard. The quickest trips out and back pin it from either side.

const STOPPED := 0
const PLAYING := 1
const WINDOW_POLLS := 128  # short enough that a crystal 100 ppm off costs a third of a millisecond
const SLEW := 0.1  # while it catches up, the beat runs this much fast or slow
const SNAP_SECONDS := 0.05  # further off than this it skips ahead, or waits
const DOUBT_SECONDS := 0.25  # under a stream of tempo changes, a poll is believed this often
const MAX_PENDING := 256
const TRIPS_REMEMBERED := 15

var bpm: float
var state: int
var run: int
var one_way_seconds: float

var _origin: float  # while the beat moves: when beat 0 is heard, at this tempo
var _resting_beat: float  # otherwise
var _bounds: Array  # [earliest, latest] origin, newest poll first; a Vector2 would be float32
var _round_trips: Array
var _pending: Array  # {beat, due, bpm, state}, by beat
var _changed_at: float
var _polled_at: float
var _polled_beat: float
var _shown: float
var _shown_at: float


func _init() -> void:
	reset()


## Seconds on a monotonic clock.
static func now() -> float:
	return Time.get_ticks_usec() / 1000000.0


## Forgets everything, for when the server has restarted.
func reset() -> void:
	_set_line(0.0, 0.0, 0.0, STOPPED)
	run = -1
	one_way_seconds = 0.0
	_round_trips = []
	_pending = []
	_changed_at = -INF
	_polled_at = -INF
	_polled_beat = INF
	_shown = 0.0
	_shown_at = -INF


## The beat being heard. Within one run it never goes backwards.
func beat(time: float) -> float:
	while _pending.size() > 0 and _due(_pending[0]) <= time:
		var due := _due(_pending[0])
		_glide(due)
		_apply(_pending.pop_front(), due)
	_glide(time)
	return _shown


## Takes a /beat reply, as {beat, bpm, state, run}.
func on_poll(sent: float, received: float, told: Dictionary) -> void:
	if sent < _polled_at:
		return  # overtaken by a later poll
	_note_trip(received - sent)
	beat(received)
	var changed: bool = told.bpm != bpm or told.state != state or told.run != run
	if changed:
		if sent < _changed_at and (told.run != run or sent < _polled_at + DOUBT_SECONDS):
			return  # it may have been answered before the last change
		_changed_at = received
	var held: bool = told.beat == _polled_beat  # the server waits while its latency grows
	_polled_at = sent
	_polled_beat = told.beat
	if changed or held or not _moves(state, bpm):
		_set_line(told.beat, (sent + received) / 2.0, told.bpm, told.state)
	if _moves(state, bpm) and not held:
		_narrow(sent - told.beat * 60.0 / bpm, received - told.beat * 60.0 / bpm)
	if told.run != run:
		_begin_run(told.run, received)


## Takes an /event/transport, so that a change is met on time and not a poll later.
func on_transport(received: float, told: Dictionary, delay_seconds: float) -> void:
	beat(received)
	var due := received - one_way_seconds + delay_seconds
	if told.run > run:
		_set_line(told.beat, due, told.bpm, told.state)
		_begin_run(told.run, received)
	elif told.run == run and due >= _polled_at and _pending.size() < MAX_PENDING:
		var place := 0
		for other: Dictionary in _pending:
			if other.beat < told.beat or (other.beat == told.beat and other.due <= due):
				place += 1
		var change := {"beat": told.beat, "due": due, "bpm": told.bpm, "state": told.state}
		_pending.insert(place, change)


## During a stop in the tempo map, the music plays at a tempo of 0.
static func _moves(in_state: int, at_bpm: float) -> bool:
	return in_state == PLAYING and at_bpm > 0.0


func _note_trip(seconds: float) -> void:
	_round_trips.append(seconds)
	if _round_trips.size() > TRIPS_REMEMBERED:
		_round_trips.pop_front()
	var ordered := _round_trips.duplicate()
	ordered.sort()
	one_way_seconds = ordered[ordered.size() >> 1] / 2.0


func _line(time: float) -> float:
	return (time - _origin) * bpm / 60.0 if _moves(state, bpm) else _resting_beat


func _set_line(on_beat: float, heard_at: float, new_bpm: float, new_state: int) -> void:
	bpm = new_bpm
	state = new_state
	_resting_beat = on_beat
	_bounds = []
	if _moves(state, bpm):
		_origin = heard_at - on_beat * 60.0 / bpm


func _begin_run(new_run: int, time: float) -> void:
	run = new_run
	_pending = []
	_shown = _line(time)
	_shown_at = time
	_changed_at = time


func _narrow(earliest: float, latest: float) -> void:
	var kept := [[earliest, latest]]
	for bound: Array in _bounds:
		if kept.size() == WINDOW_POLLS or bound[0] > latest or bound[1] < earliest:
			break  # too old, or the server's clock has moved since
		earliest = maxf(earliest, bound[0])
		latest = minf(latest, bound[1])
		kept.append(bound)
	_bounds = kept
	_origin = (earliest + latest) / 2.0


func _due(change: Dictionary) -> float:
	# An event's beat is exact, where its delay is only as good as the network.
	return _origin + change.beat * 60.0 / bpm if _moves(state, bpm) else change.due


func _apply(change: Dictionary, due: float) -> void:
	# The beat is continuous through a tempo change, so what the polls have taught still holds.
	var carried := _bounds if _moves(change.state, change.bpm) else []
	var before := _origin
	_set_line(change.beat, due, change.bpm, change.state)
	for bound: Array in carried:
		_bounds.append([bound[0] + _origin - before, bound[1] + _origin - before])
	_changed_at = maxf(_changed_at, due)


func _glide(time: float) -> void:
	if time < _shown_at:
		return
	var target := _line(time)
	if _moves(state, bpm):
		var step := (time - _shown_at) * bpm / 60.0
		if absf(target - _shown - step) <= SNAP_SECONDS * bpm / 60.0:
			target = maxf(target, _shown + step * (1.0 - SLEW))
			target = minf(target, _shown + step * (1.0 + SLEW))
		if _pending.size() > 0 and not _moves(_pending[0].state, _pending[0].bpm):
			target = minf(target, _pending[0].beat)
	_shown = maxf(_shown, target)
	_shown_at = time
