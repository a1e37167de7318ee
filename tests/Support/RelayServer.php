<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Closure;

/** The process behind a Relay. It prints its port, and ends with its standard input. */
final class RelayServer
{
    /** For the id of each socket, its connection's two sockets and state. */
    private array $links = [];

    public function __construct(
        private readonly Closure $script,
        private readonly string $upstream,
        private readonly array $ssl,
        private readonly array $upstreamSsl,
        private readonly string $log,
    ) {}

    public function run(): void
    {
        // Refused handshakes and hangups, which tests bring about, raise warnings.
        error_reporting(E_ERROR);
        $scheme = $this->ssl === [] ? 'tcp' : 'tls';
        $listener = stream_socket_server("{$scheme}://127.0.0.1:0", context: self::context($this->ssl));
        echo parse_url('//' . stream_socket_get_name($listener, false), PHP_URL_PORT), "\n";
        do {
            $readable = [STDIN, $listener, ...array_column($this->links, 0)];
            $unused = null;
            stream_select($readable, $unused, $unused, null);
            foreach ($readable as $socket) {
                $socket === $listener ? $this->accept($listener) : $this->forward((int) $socket);
            }
        } while (!in_array(STDIN, $readable, true));
    }

    private static function context(array $ssl): mixed
    {
        return stream_context_create(['socket' => ['tcp_nodelay' => true], 'ssl' => $ssl]);
    }

    private function accept(mixed $listener): void
    {
        $client = stream_socket_accept($listener);
        $server = $client ? stream_socket_client($this->upstream, context: self::context($this->upstreamSsl)) : false;
        $link = (object) ['client' => $client, 'reply' => ''];
        foreach ($server ? [[$client, $server], [$server, $client]] : [] as [$socket, $other]) {
            stream_set_chunk_size($socket, 1 << 16);
            $this->links[(int) $socket] = [$socket, $other, $link];
        }
    }

    private function forward(int $id): void
    {
        if (!isset($this->links[$id])) {
            return;
        }
        [$socket, $other, $link] = $this->links[$id];
        // What is readable may be a TLS record that holds no data.
        stream_set_blocking($socket, false);
        $bytes = (string) fread($socket, 1 << 16);
        $hasEnded = $bytes === '' && feof($socket);
        stream_set_blocking($socket, true);
        if ($hasEnded) {
            unset($this->links[$id], $this->links[(int) $other]);
            array_map(fclose(...), [$socket, $other]);
        } elseif ($bytes !== '') {
            $fromClient = $socket === $link->client;
            $line = sprintf(
                "%d %s %s\n",
                (int) $link->client,
                $fromClient ? 'client' : 'server',
                base64_encode($bytes),
            );
            file_put_contents($this->log, $line, FILE_APPEND);
            fwrite($other, ($this->script)($bytes, $fromClient, $link) ?? $bytes);
            fwrite($socket, $link->reply);
            $link->reply = '';
        }
    }
}
