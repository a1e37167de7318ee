<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra\Cluster\Builder;

/**
 * Passes bytes between the driver and a server, in a process of its own. Unlike a Proxy it knows nothing of their
 * framing, and it can speak TLS, by OpenSSL, on either side.
 */
final class Relay
{
    public readonly int $port;

    /** @var resource */
    private $process;

    private array $pipes = [];

    private readonly string $log;

    /**
     * @param string $script the body of a function of `$bytes`, `$fromClient` and `$link`, which returns the bytes to
     *     pass on, or null for all. `$link` keeps state for a connection; what is put in `$link->reply` is sent back.
     * @param array $ssl the context options with which to accept TLS from the driver
     */
    public function __construct(string $upstream, string $script = '', array $ssl = [], array $upstreamSsl = [])
    {
        $this->log = Certificates::file('');
        $code = sprintf(
            '%s (new %s(static function ($bytes, $fromClient, $link) { %s }, ...%s))->run();',
            Process::loadKit(),
            RelayServer::class,
            $script,
            var_export([$upstream, $ssl, $upstreamSsl, $this->log], true),
        );
        $command = [PHP_BINARY, '-d', 'display_errors=stderr', '-r', $code];
        $this->process = proc_open($command, [['pipe', 'r'], ['pipe', 'w']], $this->pipes);
        $this->port = (int) fgets($this->pipes[1]);
    }

    /** Stands before the server under test and shows this certificate. */
    public static function showing(Certificates $own, array $ssl = []): self
    {
        $server = Server::get();
        $ssl += ['local_cert' => $own->certificate, 'local_pk' => $own->key, 'verify_peer' => false];

        return new self("tcp://{$server->host}:{$server->port}", ssl: $ssl);
    }

    /** Points a builder at the relay. */
    public function redirect(Builder $builder): Builder
    {
        return $builder
            ->withContactPoints('127.0.0.1')
            ->withPort($this->port)
            ->withPersistentSessions(false);
    }

    /**
     * What each connection has carried so far, inside any TLS.
     *
     * @return list<array{client: string, server: string}>
     */
    public function traffic(): array
    {
        $links = [];
        foreach (explode("\n", file_get_contents($this->log), -1) as $line) {
            [$link, $sender, $bytes] = explode(' ', $line);
            $links[$link] ??= ['client' => '', 'server' => ''];
            $links[$link][$sender] .= base64_decode($bytes, true);
        }

        return array_values($links);
    }

    public function __destruct()
    {
        proc_terminate($this->process, 9);
        proc_close($this->process);
    }
}
