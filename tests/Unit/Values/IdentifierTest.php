<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra\Blob;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Inet;
use Cassandra\Tests\Support\Expect;
use Cassandra\Timeuuid;
use Cassandra\Uuid;
use PHPUnit\Framework\TestCase;

final class IdentifierTest extends TestCase
{
    private const RANDOM = '550e8400-e29b-41d4-a716-446655440000';
    private const TIMED = '5f344f20-52a3-11e7-915b-5f4f349b532d';

    public function testOnlyThe36CharacterFormIsAUuid(): void
    {
        self::assertSame(self::RANDOM, (new Uuid(strtoupper(self::RANDOM)))->uuid());
        self::assertTrue(new Uuid(self::RANDOM) == self::RANDOM);
        foreach ([
            '550e8400e29b41d4a716446655440000zzzz',
            '550e8400e29b41d4a716446655440000',
            '{' . self::RANDOM . '}',
            '',
        ] as $text) {
            Expect::throws(InvalidArgumentException::class, 'Invalid UUID', static fn() => new Uuid($text));
        }
    }

    public function testANullIsNoWishForANewUuid(): void
    {
        Expect::throws(InvalidArgumentException::class, 'null given', static fn() => new Uuid(null));
        Expect::throws(InvalidArgumentException::class, 'null given', static fn() => new Timeuuid(null));
    }

    public function testRandomUuidsDoNotFollowPhpsSeed(): void
    {
        $seeded = static function (): Uuid {
            mt_srand(1);

            return new Uuid();
        };
        self::assertNotEquals($seeded(), $seeded());
        self::assertSame(4, $seeded()->version());
    }

    public function testATimeuuidComesFromTheClockMillisecondsOrText(): void
    {
        self::assertEqualsWithDelta(time(), (new Timeuuid())->time(), 60);
        self::assertEquals(new Timeuuid(1999), new Timeuuid(1999));
        self::assertSame([1, 1], [(new Timeuuid(1999))->time(), (new Timeuuid(0))->version()]);
        self::assertSame(
            '2017-06-16',
            (new Timeuuid(self::TIMED))
                ->toDateTime()
                ->format('Y-m-d'),
        );
        Expect::throws(InvalidArgumentException::class, 'type 4 given', static fn() => new Timeuuid(self::RANDOM));
        Expect::throws(InvalidArgumentException::class, 'between 0 and', static fn() => new Timeuuid(PHP_INT_MAX));
    }

    public function testNewTimeuuidsRise(): void
    {
        $ids = array_map(static fn(): Timeuuid => new Timeuuid(), range(0, 500));
        self::assertSame(
            [-1],
            array_unique(array_map(static fn(int $i): int => $ids[$i] <=> $ids[$i + 1], range(0, 499))),
        );
    }

    public function testUuidsAreOrderedByTimeAndNotAsText(): void
    {
        foreach ([Uuid::class, Timeuuid::class] as $class) {
            self::assertTrue(
                new $class('ffffffff-0000-1000-8000-000000000000') < new $class('00000000-0001-1000-8000-000000000000'),
            );
        }
    }

    public function testAnInetIsAnAddressAndPrintsUncompressed(): void
    {
        self::assertSame(['0:0:0:0:0:0:0:1', '10.0.0.1'], [
            (new Inet('::1'))->address(),
            (string) new Inet('10.0.0.1'),
        ]);
        foreach (['localhost', '010.0.0.1', '1.2.3', "1.2.3.4\0"] as $text) {
            Expect::throws(InvalidArgumentException::class, 'IPv4 or IPv6', static fn() => new Inet($text));
        }
    }

    public function testABlobPrintsAsHexAndKeepsEveryByte(): void
    {
        $blob = new Blob("\0\xff");
        self::assertSame(['0x00ff', '0x00ff', "\0\xff"], [(string) $blob, $blob->bytes(), $blob->toBinaryString()]);
    }
}
