<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra\Date;
use Cassandra\Duration;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\RangeException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Time;
use Cassandra\Timestamp;
use DateTime;
use DateTimeImmutable;
use PHPUnit\Framework\TestCase;

final class TimeTest extends TestCase
{
    public function testATimestampKeepsMilliseconds(): void
    {
        $timestamp = new Timestamp(1, 5999);
        self::assertSame('1970-01-01 00:00:01.005000 +00:00', $timestamp->toDateTime()->format('Y-m-d H:i:s.u e'));
        self::assertSame(['1005', 1, '0.00500000 1', 1.005], [
            (string) $timestamp,
            $timestamp->time(),
            $timestamp->microtime(),
            $timestamp->microtime(get_as_float: true),
        ]);
    }

    public function testATimestampTakesFloatsAndNumericStringsAsWholeSeconds(): void
    {
        self::assertSame(['12000', '12500', '12000'], [
            (string) new Timestamp('12'),
            (string) new Timestamp(12.5, '500000'),
            (string) new Timestamp('12.9'),
        ]);
        Expect::throws(
            InvalidArgumentException::class,
            "seconds must be a number that fits 64 bits, 'now' given",
            static fn() => new Timestamp('now'),
        );
    }

    public function testTimesBefore1970AreCutTowardThePast(): void
    {
        $halfASecondBefore = new Timestamp(-1, 500_000);
        self::assertSame([-1, '23:59:59.500'], [
            $halfASecondBefore->time(),
            $halfASecondBefore->toDateTime()->format('H:i:s.v'),
        ]);
        self::assertSame('-1000', (string) new Timestamp(-1));
        self::assertSame([-86_400, -86_400], [(new Date(-1))->seconds(), (new Date(-2))->seconds()]);
        self::assertSame(3600, Time::fromDateTime(new DateTime('1969-07-20 01:00 UTC'))->seconds());
        self::assertSame('-500', (string) Timestamp::fromDateTime(new DateTimeImmutable('1969-12-31 23:59:59.5 UTC')));
    }

    public function testTimesOutOfRangeThrow(): void
    {
        Expect::throws(RangeException::class, 'out of range', static fn() => new Timestamp(PHP_INT_MAX));
        Expect::throws(RangeException::class, 'out of range', static fn() => new Date(PHP_INT_MAX));
        Expect::throws(InvalidArgumentException::class, 'since midnight', static fn() => new Time(86_400_000_000_000));
    }

    public function testDateTimesWorkPastTheYear9999(): void
    {
        self::assertSame(
            '10000-01-01 00:00:00.250',
            (new Timestamp(253_402_300_800, 250_000))
                ->toDateTime()
                ->format('Y-m-d H:i:s.v'),
        );
    }

    public function testADateReadsSecondsOrADay(): void
    {
        self::assertSame(
            '2020-01-01',
            (new Date('2020-01-01'))
                ->toDateTime()
                ->format('Y-m-d'),
        );
        self::assertSame('Cassandra\Date(seconds=86400)', (string) new Date('86401'));
        self::assertSame(
            86_402,
            (new Date(86_400))
                ->toDateTime(new Time(2_900_000_000))
                ->getTimestamp(),
        );
        foreach (['2020-02-30', 'today', null] as $notADay) {
            Expect::throws(InvalidArgumentException::class, 'YYYY-MM-DD', static fn() => new Date($notADay));
        }
    }

    public function testFromDateTimeUsesUtc(): void
    {
        $local = new DateTimeImmutable('1970-01-02 01:00 +02:00');
        self::assertEquals([new Date(0), new Time(23 * 3_600_000_000_000)], [
            Date::fromDateTime($local),
            Time::fromDateTime($local),
        ]);
    }

    public function testATimeReadsIntsAndStrings(): void
    {
        self::assertSame(['5', '5'], [(string) new Time(5), (string) new Time('5')]);
    }

    public function testWithoutArgumentsTheyAreThePresent(): void
    {
        [$before, $timestamp, $date, $after] = [time(), new Timestamp(), new Date(), (int) microtime(true)];
        self::assertContains($timestamp->time(), range($before, $after));
        self::assertContains($date->seconds(), [$before - ($before % 86_400), $after - ($after % 86_400)]);
    }

    public function testADurationHasOneSign(): void
    {
        $duration = new Duration(-1, 0, PHP_INT_MIN);
        self::assertSame(['-1mo0d9223372036854775808ns', '-1', '0'], [
            (string) $duration,
            $duration->months(),
            $duration->days(),
        ]);
        Expect::throws(\BadFunctionCallException::class, 'non-negative', static fn() => new Duration(1, -1, 0));
        Expect::throws(
            InvalidArgumentException::class,
            'days must be between',
            static fn() => new Duration(0, 2 ** 31, 0),
        );
    }
}
