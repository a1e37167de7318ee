<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Closure;

/** The process behind a Proxy. It prints its port, logs requests to descriptor 3 and ends with its standard input. */
final class ProxyServer
{
    private const HEADER_SIZE = 9;

    /** For each socket's id: the socket, the one it is paired with, whether it is a client's, and its unread bytes. */
    private array $ends = [];

    /** The requests that are held back: when they are due, where they go, and their bytes. */
    private array $delayed = [];

    /** @var resource */
    private $log;

    public function __construct(
        private readonly string $upstream,
        private readonly Closure $script,
    ) {
        $this->log = fopen('php://fd/3', 'a');
    }

    public function run(): void
    {
        $context = stream_context_create(['socket' => ['tcp_nodelay' => true]]);
        $listener = stream_socket_server('tcp://127.0.0.1:0', context: $context);
        echo explode(':', stream_socket_get_name($listener, false))[1], "\n";
        while (!feof(STDIN)) {
            $readable = [STDIN, $listener, ...array_column($this->ends, 'socket')];
            $none = null;
            stream_select($readable, $none, $none, 0, $this->delayed === [] ? 500_000 : 1000);
            foreach ($readable as $socket) {
                match ($socket) {
                    STDIN => fread(STDIN, 1) === "\n" && $this->hangUpOnAll(),
                    $listener => $this->pair(
                        stream_socket_accept($listener),
                        stream_socket_client($this->upstream, context: $context),
                    ),
                    default => $this->read((int) $socket),
                };
            }
            $this->sendDelayed();
        }
    }

    private function pair(mixed $client, mixed $server): void
    {
        foreach ([[$client, $server], [$server, $client]] as [$socket, $other]) {
            stream_set_read_buffer($socket, 0);
            $this->ends[(int) $socket] = [
                'socket' => $socket,
                'other' => (int) $other,
                'isClient' => $socket === $client,
                'unread' => '',
            ];
        }
    }

    private function read(int $id): void
    {
        $bytes = isset($this->ends[$id]) ? stream_socket_recvfrom($this->ends[$id]['socket'], 1 << 16) : false;
        if ($bytes === '' || $bytes === false) {
            $this->hangUp($id);

            return;
        }
        $this->ends[$id]['unread'] .= $bytes;
        while (strlen($unread = $this->ends[$id]['unread'] ?? '') >= self::HEADER_SIZE) {
            $size = self::HEADER_SIZE + unpack('N', $unread, 5)[1];
            if (strlen($unread) < $size) {
                return;
            }
            $this->ends[$id]['unread'] = substr($unread, $size);
            $this->handle($id, substr($unread, 0, $size));
        }
    }

    private function handle(int $id, string $frame): void
    {
        ['other' => $other, 'isClient' => $isClient] = $this->ends[$id];
        $action = null;
        if ($isClient) {
            [$opcode, $body] = [ord($frame[4]), substr($frame, self::HEADER_SIZE)];
            fwrite($this->log, "{$id} {$opcode} " . bin2hex($body) . "\n");
            $action = ($this->script)($opcode, $body);
        }
        match (true) {
            $action === null => $this->send($other, $frame),
            $action === false => $this->hangUp($id),
            is_float($action) => $this->delayed[] = [microtime(true) + $action, $other, $frame],
            is_string($action) => $this->send($id, $action),
            default => $this->send(
                $id,
                "\x84\0" . substr($frame, 2, 2) . pack('CN', $action[0], strlen($action[1])) . $action[1],
            ),
        };
    }

    private function sendDelayed(): void
    {
        foreach ($this->delayed as $index => [$due, $id, $frame]) {
            if ($due > microtime(true)) {
                continue;
            }
            unset($this->delayed[$index]);
            $this->send($id, $frame);
        }
    }

    private function send(int $id, string $bytes): void
    {
        // Writing to a peer that has hung up raises a notice, and the next read finds that out anyway.
        set_error_handler(static fn() => true);
        if (isset($this->ends[$id])) {
            fwrite($this->ends[$id]['socket'], $bytes);
        }
        restore_error_handler();
    }

    private function hangUpOnAll(): void
    {
        array_map($this->hangUp(...), array_keys($this->ends));
        echo "\n";
    }

    private function hangUp(int $id): void
    {
        foreach (isset($this->ends[$id]) ? [$id, $this->ends[$id]['other']] : [] as $end) {
            fclose($this->ends[$end]['socket']);
            unset($this->ends[$end]);
        }
    }
}
