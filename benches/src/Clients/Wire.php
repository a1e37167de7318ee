<?php

declare(strict_types=1);

namespace Cassandra\Benches\Clients;

use RuntimeException;
use Socket;

use function ord;
use function strlen;

/** A blocking socket that speaks just enough of protocol v4 to send requests and see that they succeed. */
final class Wire
{
    private const STARTUP = 0x01;

    private const QUERY = 0x07;

    private const PREPARE = 0x09;

    private const EXECUTE = 0x0a;

    private const ERROR = 0x00;

    private const LOCAL_ONE = 0x0a;

    private const WITH_VALUES = 0x01;

    private const SKIP_METADATA = 0x02;

    private const HEADER_LENGTH = 9;

    private readonly Socket $socket;

    public function __construct(string $host, int $port)
    {
        $this->socket = socket_create(str_contains($host, ':') ? AF_INET6 : AF_INET, SOCK_STREAM, SOL_TCP);
        socket_set_option($this->socket, SOL_TCP, TCP_NODELAY, 1);
        socket_set_option($this->socket, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 60, 'usec' => 0]);
        if (!socket_connect($this->socket, $host, $port)) {
            throw new RuntimeException("Cannot connect to {$host}:{$port}");
        }
        $this->exchange(self::frame(self::STARTUP, pack('nna*na*', 1, 11, 'CQL_VERSION', 5, '3.0.0')));
    }

    public function query(string $cql): void
    {
        $this->exchange(self::queryFrame($cql));
    }

    /** Returns the statement's id. */
    public function prepare(string $cql): string
    {
        $body = substr($this->exchange(self::frame(self::PREPARE, self::sized($cql))), self::HEADER_LENGTH);

        return substr($body, 6, unpack('n', $body, 4)[1]);
    }

    /** Sends frames and returns their answers, unparsed. */
    public function exchange(string $frames, int $count = 1): string
    {
        socket_write($this->socket, $frames);
        $answers = '';
        $next = 0;
        while ($count > 0 || strlen($answers) < $next) {
            if ($count === 0 || strlen($answers) < ($next + self::HEADER_LENGTH)) {
                $answers .= socket_read($this->socket, 65_536) ?: throw new RuntimeException('The server is gone');
                continue;
            }
            if (ord($answers[$next + 4]) === self::ERROR) {
                throw new RuntimeException('The server refused a request: ' . substr($answers, $next + 15, 300));
            }
            $next += self::HEADER_LENGTH + unpack('N', $answers, $next + 5)[1];
            $count--;
        }

        return $answers;
    }

    public static function queryFrame(string $cql): string
    {
        return self::frame(self::QUERY, self::sized($cql) . pack('nC', self::LOCAL_ONE, 0));
    }

    /** @param list<int|float|bool|string> $arguments */
    public static function executeFrame(string $id, array $arguments, int $stream = 0): string
    {
        $flags = self::WITH_VALUES | self::SKIP_METADATA;
        $body = pack('na*nCn', strlen($id), $id, self::LOCAL_ONE, $flags, count($arguments));
        foreach ($arguments as $value) {
            $body .= self::sized(match (get_debug_type($value)) {
                'int' => pack('N', $value),
                'float' => pack('E', $value),
                'bool' => chr((int) $value),
                'string' => $value,
            });
        }

        return self::frame(self::EXECUTE, $body, $stream);
    }

    private static function frame(int $opcode, string $body, int $stream = 0): string
    {
        return pack('CCnC', 4, 0, $stream, $opcode) . self::sized($body);
    }

    private static function sized(string $bytes): string
    {
        return pack('N', strlen($bytes)) . $bytes;
    }
}
