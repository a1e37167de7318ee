<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** One request to a FastCGI server, on a connection of its own. */
final class FastCgi
{
    private const BEGIN = 1;

    private const END = 3;

    private const PARAMETERS = 4;

    private const INPUT = 5;

    private const OUTPUT = 6;

    /** @var resource turns readable when the response comes */
    public readonly mixed $socket;

    /** @param array<string, int|string> $query becomes `$_GET` */
    public function __construct(string $address, string $script, array $query)
    {
        $variables = [
            'REQUEST_METHOD' => 'GET',
            'SCRIPT_FILENAME' => $script,
            'QUERY_STRING' => http_build_query($query),
        ];
        $parameters = '';
        foreach ($variables as $name => $value) {
            $parameters .= pack('NN', strlen($name) | (1 << 31), strlen($value) | (1 << 31)) . $name . $value;
        }
        $records = [
            [self::BEGIN, pack('nx6', 1)],
            [self::PARAMETERS, $parameters],
            [self::PARAMETERS, ''],
            [self::INPUT, ''],
        ];
        $encode = static fn(array $record) => pack('CCnnx2', 1, $record[0], 1, strlen($record[1])) . $record[1];
        $this->socket = stream_socket_client($address);
        fwrite($this->socket, implode('', array_map($encode, $records)));
    }

    /** The response without its headers, or null if the worker went away before its end. */
    public function body(): ?string
    {
        $bytes = stream_get_contents($this->socket);
        fclose($this->socket);
        $output = '';
        for ($at = 0; ($at + 8) <= strlen($bytes); $at += 8 + $size + $padding) {
            ['type' => $type, 'size' => $size, 'padding' => $padding] = unpack(
                'x/Ctype/x2/nsize/Cpadding',
                $bytes,
                $at,
            );
            if ($type === self::END) {
                return explode("\r\n\r\n", $output, 2)[1];
            }
            $output .= $type === self::OUTPUT ? substr($bytes, $at + 8, $size) : '';
        }

        return null;
    }
}
