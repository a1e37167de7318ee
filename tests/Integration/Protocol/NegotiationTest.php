<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Protocol;

use Cassandra\Cluster\Builder;
use Cassandra\Exception\ProtocolException;
use Cassandra\Exception\RuntimeException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Relay;
use Cassandra\Tests\Support\SecuredServer;
use PHPUnit\Framework\TestCase;

/** @group secured */
final class NegotiationTest extends TestCase
{
    private const UNSUPPORTED = 'Invalid or unsupported protocol version';

    /** @dataProvider olderServers */
    public function testTheHighestCommonVersionIsUsed(int $highest, string $refusal, array $offered): void
    {
        $relay = self::olderServer($highest, $refusal);

        $session = self::builder($relay)->withCompression('lz4')->build()->connect();

        self::assertCount(1, $session->execute('SELECT key FROM system.local'));
        self::assertSame($offered, self::offered($relay));
    }

    /** The pool's connection, which comes last, starts from what the control connection has found. */
    public static function olderServers(): iterable
    {
        yield 'none older' => [5, '', [5, 5]];
        yield 'on stream 0' => [4, self::error("\x84\0\0\0", 0x0A, self::UNSUPPORTED), [5, 4, 4]];
        yield 'with v5 in beta' => [4, self::error("\x85\0\0\1", 0x0A, 'Beta version of the protocol used'), [5, 4, 4]];
        yield 'as a server error' => [3, self::error("\x83\0\0\1", 0x00, self::UNSUPPORTED), [5, 4, 3, 3]];
    }

    public function testSnappyMeansVersion4AtMost(): void
    {
        $relay = SecuredServer::get()->relay();

        self::builder($relay)->withCompression('snappy')->build()->connect();

        self::assertSame([4, 4], self::offered($relay));
    }

    public function testAServerWithoutACommonVersionIsReported(): void
    {
        $relay = self::olderServer(2, self::error("\x83\0\0\0", 0x0A, self::UNSUPPORTED));
        Expect::throws(ProtocolException::class, self::UNSUPPORTED, self::builder($relay)->build()->connect(...));
        self::assertSame([5, 4, 3], self::offered($relay));

        $relay = self::olderServer(2, self::error("\x82\0\0", 0x0A, self::UNSUPPORTED));
        Expect::throws(
            RuntimeException::class,
            'version 2 is not supported',
            self::builder($relay)->build()->connect(...),
        );
    }

    /** @param string $header the version, flags and stream */
    private static function error(string $header, int $code, string $message): string
    {
        return $header . pack('CNNn', 0, 6 + strlen($message), $code, strlen($message)) . $message;
    }

    private static function olderServer(int $highest, string $refusal): Relay
    {
        $refusal = bin2hex($refusal);

        return SecuredServer::get()->relay(<<<PHP
            if ((\$link->version ??= ord(\$bytes[0])) <= {$highest}) { return null; }
            \$link->reply = hex2bin('{$refusal}');
            return '';
            PHP);
    }

    private static function builder(Relay $relay): Builder
    {
        return $relay->redirect(SecuredServer::get()->plainBuilder());
    }

    /** The version with which each connection began. */
    private static function offered(Relay $relay): array
    {
        return array_map(static fn($link) => ord($link['client'][0]), $relay->traffic());
    }
}
