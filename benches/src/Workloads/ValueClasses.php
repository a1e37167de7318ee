<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra;
use Cassandra\Benches\Contestant;
use Cassandra\Benches\Read;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Specimen;
use Cassandra\Benches\Workload;
use Closure;

/** The value classes by themselves. No setting bears on them, so the tuned C extension does not run. */
final class ValueClasses
{
    private const EXTENSIONS = [Contestant::Ours, Contestant::C];

    private const CLIENTS = [...self::EXTENSIONS, Contestant::PurePhp];

    /** Each type's class, a number x, and (x + x - x) * x. */
    private const ARITHMETIC = [
        'bigint' => [Cassandra\Bigint::class, '1000000007', '1000000014000000049'],
        'varint' => [Cassandra\Varint::class, '100000000000000000001', '10000000000000000000200000000000000000001'],
        'decimal' => [Cassandra\Decimal::class, '1234.56', '1524138.3936'],
        'float' => [Cassandra\Float::class, '1.5', '2.25000000000000'],
    ];

    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        foreach (Specimen::objects() as $name => $specimen) {
            $measure = static fn(Sample $sample): array => self::make($sample, $specimen, 1);
            yield new Workload("new-{$name}", 'value', $measure, match ($name) {
                'time' => Contestant::WITHOUT_C,
                // From a time, which the pure-PHP client cannot do.
                'timeuuid' => self::EXTENSIONS,
                default => self::CLIENTS,
            });
        }
        yield new Workload(
            'new-random-uuid',
            'value',
            static fn(Sample $sample): array => self::unique(
                $sample,
                $sample->isExtension() ? static fn() => new Cassandra\Uuid() : Cassandra\Value\Uuid::random(...),
            ),
            self::CLIENTS,
        );
        yield new Workload(
            'new-unique-timeuuid',
            'value',
            static fn(Sample $sample): array => self::unique($sample, static fn() => new Cassandra\Timeuuid()),
            [Contestant::Ours],
        );
        // The pure-PHP client's containers only keep the array that they are given, so it does not run.
        foreach (['list', 'set', 'map'] as $kind) {
            foreach ([10, 10_000, 100_000] as $size) {
                $measure = static fn(Sample $sample): array => self::make(
                    $sample,
                    Specimen::collection($kind, $size),
                    $size,
                );
                yield new Workload("new-{$kind}-{$size}", 'element', $measure, self::EXTENSIONS);
            }
        }
        foreach ([10_000, 100_000] as $size) {
            yield new Workload(
                "lookup-set-{$size}",
                'lookup',
                static fn(Sample $sample): array => self::lookups($sample, $size),
                self::EXTENSIONS,
            );
        }
        foreach ([100, 1000] as $size) {
            yield new Workload(
                "varint-digits-{$size}",
                'digit',
                static fn(Sample $sample): array => self::digits($sample, $size),
                self::EXTENSIONS,
            );
        }
        foreach (self::ARITHMETIC as $name => [$class, $digits, $result]) {
            yield new Workload(
                "arithmetic-{$name}",
                'sum',
                static function (Sample $sample) use ($class, $digits, $result): array {
                    $number = new $class($digits);

                    return self::compute(
                        $sample,
                        static fn() => $number->add($number)->sub($number)->mul($number),
                        $result,
                    );
                },
                self::EXTENSIONS,
            );
        }
        yield new Workload('to-datetime', 'value', self::dateTimes(...), self::CLIENTS);
    }

    private static function make(Sample $sample, Specimen $specimen, int $units): array
    {
        [$times, $last] = self::repeat($sample, $specimen->maker($sample), $units);
        $specimen->check($sample, $last);

        return $times;
    }

    private static function compute(Sample $sample, Closure $operation, string $expected, int $units = 1): array
    {
        [$times, $last] = self::repeat($sample, $operation, $units);
        Sample::check(Read::text($last), $expected);

        return $times;
    }

    private static function unique(Sample $sample, Closure $make): array
    {
        [$times, $last] = self::repeat($sample, $make, 1);
        $texts = array_map(static fn(object $each): string => $sample->isExtension()
            ? $each->uuid()
            : $each->getValue(), [$last, $make()]);
        Sample::check(count(array_unique($texts)), 2);

        return $times;
    }

    /** From digits to a number and back. */
    private static function digits(Sample $sample, int $size): array
    {
        $digits = str_repeat('1234567890', intdiv($size, 10));

        return self::compute($sample, static fn(): string => (string) new Cassandra\Varint($digits), $digits, $size);
    }

    private static function dateTimes(Sample $sample): array
    {
        $timestamp = Specimen::objects()['timestamp']->maker($sample)();
        [$times, $last] = self::repeat(
            $sample,
            $sample->isExtension() ? $timestamp->toDateTime(...) : $timestamp->asDateTime(...),
            1,
        );
        Sample::check($last->getTimestamp(), 1_700_000_000);

        return $times;
    }

    private static function lookups(Sample $sample, int $size): array
    {
        $set = Specimen::collection('set', $size)->maker($sample)();

        return $sample->time(static function () use ($set, $size): void {
            for ($found = 0, $number = 0; $number < $size; $number++) {
                $found += (int) $set->has(2 * $number);
            }
            Sample::check($found, intdiv($size, 2));
        }, $size);
    }

    /** @return array{array<string, float>, mixed} the times, and the operation's last result */
    private static function repeat(Sample $sample, Closure $operation, int $units): array
    {
        $count = max(1, intdiv(1000, $units));
        $last = null;
        $times = $sample->time(static function () use ($operation, $count, &$last): void {
            for ($done = 0; $done < $count; $done++) {
                $last = $operation();
            }
        }, $count * $units);

        return [$times, $last];
    }
}
