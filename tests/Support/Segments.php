<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** The framing of protocol v5, for the script of a Relay. */
final class Segments
{
    /** An uncompressed, self-contained segment. */
    public static function wrap(string $payload): string
    {
        $header = substr(pack('V', strlen($payload) | (1 << 17)), 0, 3);
        $crc = 0x87_5060;
        foreach (unpack('C*', $header) as $byte) {
            $crc ^= $byte << 16;
            for ($bit = 0; $bit < 8; $bit++) {
                $crc = ($crc << 1) ^ (($crc >> 23) & 1 ? 0x197_4F0B : 0);
            }
        }

        return $header . substr(pack('V', $crc), 0, 3) . $payload . pack('V', crc32("\xFA\x2D\x55\xCA{$payload}"));
    }

    /** Takes the whole uncompressed segments off the front of a buffer, and returns their payloads joined. */
    public static function takePayloads(string &$buffer): string
    {
        $payloads = '';
        while (strlen($buffer) >= 10 && strlen($buffer) >= (10 + ($length = unpack('V', $buffer)[1] & 0x1_FFFF))) {
            $payloads .= substr($buffer, 6, $length);
            $buffer = substr($buffer, 10 + $length);
        }

        return $payloads;
    }
}
