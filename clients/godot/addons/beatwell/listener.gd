## Follows one server: polls it, stays subscribed, and notices when it goes or restarts.
##
## It has a thread, since a reply that waited for the next frame would put the beat half a frame
## out. Hold [member mutex] to touch any other member.

const Agenda := preload("agenda.gd")
const Clock := preload("clock.gd")
const Wire := preload("wire.gd")

const POLL_SECONDS := 0.05
const POLLS_PER_SUBSCRIBE := 20
const POLLS_REMEMBERED := 64
const TOKENS := 16777216
const SCHEDULING_DOUBT_SECONDS := 0.01  # a busy game can keep the thread waiting about so long
const EAGER_SECONDS := 0.002  # just after a poll, the socket is watched closely

var mutex := Mutex.new()
var clock := Clock.new()
var agenda := Agenda.new()
var wire: Wire
var run_start: Variant = null
## The run that ends by itself, as at the end of a loop, and its last beat.
var run_end: Variant = null
var restarts := 0
var fresh_at := -INF  # all that the server had sent by then has been taken in
var fresh_beat := -INF  # the beat of that poll, or -INF if the music had stopped
## The track that the server last named, until the client takes it.
var track := ""

var _thread := Thread.new()
var _closing := false
var _connected := false
var _instance: Variant = null
var _token := 0
var _sent_at := {}
var _unanswered := 0
var _patience_polls := 0


func start(server_wire: Wire, timeout_seconds: float) -> void:
	wire = server_wire
	_patience_polls = int(max(2.0, round(timeout_seconds / POLL_SECONDS)))
	wire.send("/subscribe")  # here and not on the thread, to be ahead of the first command
	_thread.start(_listen)


func stop() -> void:
	mutex.lock()
	_closing = true
	mutex.unlock()
	_thread.wait_to_finish()
	wire.send("/unsubscribe")


func _listen() -> void:
	var polled_at := -INF
	mutex.lock()
	while not _closing:
		var message := wire.receive()
		var now: float = Clock.now()
		if message:
			_handle(message, now)
		if now >= polled_at + POLL_SECONDS:
			polled_at = now
			_poll(now)
		var eager: bool = _sent_at.has(_token) and now < polled_at + EAGER_SECONDS
		mutex.unlock()
		# Windows sleeps for a millisecond at least, which would be taken for the reply's trip.
		if message.is_empty() and not (eager and OS.get_name() == "Windows"):
			OS.delay_usec(100 if eager else 2000)
		mutex.lock()
	mutex.unlock()


func _poll(now: float) -> void:
	# Counted in polls, so that a game stopped in a debugger does not blame the server.
	if _unanswered == _patience_polls:
		_connected = false
		agenda.add(["server_lost"], now)
	_unanswered += 1
	_token = (_token + 1) % TOKENS
	if _token % POLLS_PER_SUBSCRIBE == 0 or not _connected:
		wire.send("/subscribe")
	_sent_at.erase((_token + TOKENS - POLLS_REMEMBERED) % TOKENS)
	wire.send("/identify")  # first, so that a new server's beat never meets the old clock
	_sent_at[_token] = Clock.now()
	wire.send("/beat/poll", [_token])


func _handle(message: Dictionary, received: float) -> void:
	var args: Array = message.args
	match message.address + message.tags:
		"/identity,is":
			_meet(args[0], received)
		"/beat,iiffii":
			_answered(args, received)
		"/event/transport,iffiif":
			var told := _position(args, 0)
			if told.run > clock.run:
				run_start = told
			clock.on_transport(received, told, args[5])
			_note(["transport_changed"] + told.values(), received + args[5])
		"/event/turn,ifif":
			run_end = {"run": args[2], "beat": args[0] + args[1]}
		"/event/track,fs":
			track = args[1]
		"/event/beat,if":
			_note(["beat_heard", args[0]], received + args[1])
		"/event/terrain,fs":
			_note(["terrain_changed", args[1]], received + args[0])
		"/event/sound,fffs":
			_note(["sound_played", args[3], args[1], args[2]], received + args[0])
		"/event/void,fffs":
			_note(["sound_voided", args[3], args[1], args[2]], received + args[0])
		"/event/bar,iff":
			_note(["bar_heard", args[0], args[1]], received + args[2])
		"/event/section,fs":
			_note(["section_started", args[1]], received + args[0])
		"/event/emitter,fs":
			_note(["emitter_finished", args[1]], received + args[0])
		"/event/line,ffs":
			_note(["line_started", args[2], args[1]], received + args[0])
		"/event/miss,ifis":
			_note(["note_missed", args[0] + args[1], args[2], args[3]], received)
		"/event/end,f":
			_note(["track_ended"], received + args[0])
		"/event/cancel,f":
			_note(["cancelled"], received + args[0])
		"/calibrated,ff":
			_note(["calibrated"] + args, received)
		"/error,s":
			_note(["refused"] + args, received)


func _position(args: Array, first: int) -> Dictionary:
	return {
		"beat": args[first] + args[first + 1],
		"bpm": args[first + 2],
		"state": args[first + 3],
		"run": args[first + 4],
	}


func _note(emission: Array, due_if_instant: float) -> void:
	var one_way: float = clock.one_way_seconds
	agenda.add(emission, due_if_instant - one_way, SCHEDULING_DOUBT_SECONDS + 2.0 * one_way)


func _meet(instance: int, now: float) -> void:
	if _instance != null and _instance != instance:
		restarts += 1
		var beat := clock.beat(now)
		agenda.forget_after(now)
		agenda.add(["restoring", true, null if clock.state == Clock.STOPPED else beat], now)
		clock.reset()
		run_start = null
		run_end = null
		wire.send("/subscribe")
		agenda.add(["server_found", true], now)
		_connected = true
	_instance = instance


func _answered(args: Array, now: float) -> void:
	if not _sent_at.has(args[0]):
		return
	clock.on_poll(_sent_at[args[0]], now, _position(args, 1))
	fresh_at = _sent_at[args[0]]
	fresh_beat = -INF if args[4] == Clock.STOPPED else args[1] + args[2]
	_sent_at.erase(args[0])
	_unanswered = 0
	if not _connected:
		if args[0] != 1:  # a server that answers the very first poll has been there for every command
			agenda.add(["restoring", false, null], now)
		agenda.add(["server_found", false], now)
		_connected = true
