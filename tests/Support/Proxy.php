<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra;
use Cassandra\Cluster\Builder;

/**
 * Stands between the driver and the server under test on protocol v4, in a process of its own. It shows what the
 * driver sends, and can answer as no healthy server would.
 */
final class Proxy
{
    public const STARTUP = 0x01;

    public const OPTIONS = 0x05;

    public const QUERY = 0x07;

    public const PREPARE = 0x09;

    public const EXECUTE = 0x0A;

    public const REGISTER = 0x0B;

    public const BATCH = 0x0D;

    public readonly int $port;

    /** @var resource */
    private $process;

    private array $pipes = [];

    /** @var resource */
    private $log;

    /**
     * @param string $script the body of a function of `$opcode` and `$body` that sees each request. It returns null to
     *     pass it on, a float to pass it on after that many seconds, `[$opcode, $body]` to answer it, a string of raw
     *     bytes to send back, or false to hang up.
     */
    public function __construct(string $script = '')
    {
        $server = Server::get();
        $this->log = tmpfile();
        $code = sprintf(
            'require %s; (new %s(%s, static function (int $opcode, string $body) { %s }))->run();',
            var_export(__DIR__ . '/ProxyServer.php', true),
            ProxyServer::class,
            var_export("tcp://{$server->host}:{$server->port}", true),
            $script,
        );
        $files = [['pipe', 'r'], ['pipe', 'w'], 3 => ['file', $this->logPath(), 'a']];
        $this->process = proc_open([PHP_BINARY, '-n', '-dmemory_limit=-1', '-r', $code], $files, $this->pipes);
        $this->port = (int) fgets($this->pipes[1]);
    }

    public function builder(): Builder
    {
        return Cassandra::cluster()->withPort($this->port)->withProtocolVersion(4)->withPersistentSessions(false);
    }

    /**
     * The requests so far that have this opcode and this text in their body.
     *
     * @return list<array{connection: int, body: string}>
     */
    public function requests(int $opcode, string $containing = ''): array
    {
        $requests = [];
        foreach (explode("\n", file_get_contents($this->logPath()), -1) as $line) {
            [$connection, $sent, $body] = explode(' ', $line);
            if ((int) $sent === $opcode && str_contains(hex2bin($body), $containing)) {
                $requests[] = ['connection' => (int) $connection, 'body' => hex2bin($body)];
            }
        }

        return $requests;
    }

    /** Closes every connection, and returns once it has. */
    public function hangUpOnAll(): void
    {
        fwrite($this->pipes[0], "\n");
        fgets($this->pipes[1]);
    }

    public function __destruct()
    {
        fclose($this->pipes[0]);
        proc_close($this->process);
    }

    private function logPath(): string
    {
        return stream_get_meta_data($this->log)['uri'];
    }
}
