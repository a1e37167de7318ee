<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra;
use Cassandra\Benches\Clients\PurePhpClient;
use Cassandra\Type;
use Cassandra\Value;
use Closure;

/** A value of one CQL type, as each client makes it and as it must come back. */
final class Specimen
{
    public const USER_TYPE = 'address (number int, street text)';

    private const UUID = '5f344f20-52a3-11e7-915b-5f4f349b532d';

    /**
     * @param Closure $extension makes it for this driver and the C extension
     * @param Closure $purePhp makes it for the pure-PHP client
     * @param mixed $plain what the pure-PHP client reads
     * @param string|null $text what an extension reads, as Read::text() gives it, if that differs
     */
    public function __construct(
        public readonly string $type,
        private readonly Closure $extension,
        private readonly Closure $purePhp,
        public readonly mixed $plain,
        private readonly ?string $text = null,
    ) {}

    public function maker(Sample $sample): Closure
    {
        return $sample->isExtension() ? $this->extension : $this->purePhp;
    }

    /** Checks a value that was read or made. */
    public function check(Sample $sample, mixed $value): void
    {
        $plain = match (true) {
            $value instanceof Value\ValueWithMultipleEncodings => $value->asConfigured(PurePhpClient::encoding()),
            $value instanceof Value\ValueBase => $value->getValue(),
            // The rest of one that is made from a time is random.
            $value instanceof Cassandra\Timeuuid => $value->time(),
            default => $value,
        };
        Sample::check(Read::text($plain), ($sample->isExtension() ? $this->text : null) ?? Read::text($this->plain));
    }

    public static function plain(string $type, mixed $value): self
    {
        return new self($type, static fn(): mixed => $value, static fn(): mixed => $value, $value);
    }

    /** @return array<string, self> the types that are PHP's own scalars */
    public static function scalars(): array
    {
        return [
            'int' => self::plain('int', 123_456),
            'text' => self::plain('text', 'user123@example.com'),
            'ascii' => self::plain('ascii', 'user123@example.com'),
            'double' => self::plain('double', 12.5),
            'boolean' => self::plain('boolean', true),
        ];
    }

    /** @return array<string, self> the types that have a class */
    public static function objects(): array
    {
        $long = '123456789012345678901234567890';
        $duration = ['months' => 1, 'days' => 2, 'nanoseconds' => 3];
        $address = ['number' => 12, 'street' => 'Elm Street'];

        return [
            'tinyint' => new self(
                'tinyint',
                static fn() => new Cassandra\Tinyint(7),
                static fn() => new Value\Tinyint(7),
                7,
            ),
            'smallint' => new self(
                'smallint',
                static fn() => new Cassandra\Smallint(700),
                static fn() => new Value\Smallint(700),
                700,
            ),
            'bigint' => new self(
                'bigint',
                static fn() => new Cassandra\Bigint(1_000_000_007),
                static fn() => new Value\Bigint(1_000_000_007),
                1_000_000_007,
            ),
            'varint' => self::varint($long),
            'decimal' => new self(
                'decimal',
                static fn() => new Cassandra\Decimal('1234.56'),
                static fn() => new Value\Decimal('1234.56'),
                '1234.56',
            ),
            'float' => new self(
                'float',
                static fn() => new Cassandra\Float(1.5),
                static fn() => new Value\Float32(1.5),
                1.5,
                '1.50000000000000',
            ),
            'blob' => self::blob('0123456789abcdef'),
            'inet' => new self(
                'inet',
                static fn() => new Cassandra\Inet('192.168.1.10'),
                static fn() => new Value\Inet('192.168.1.10'),
                '192.168.1.10',
            ),
            'uuid' => new self(
                'uuid',
                static fn() => new Cassandra\Uuid(self::UUID),
                static fn() => new Value\Uuid(self::UUID),
                self::UUID,
            ),
            'timeuuid' => new self(
                'timeuuid',
                static fn() => new Cassandra\Timeuuid(1_700_000_000_000),
                static fn() => new Value\Timeuuid(self::UUID),
                self::UUID,
                '1700000000',
            ),
            'timestamp' => new self(
                'timestamp',
                static fn() => new Cassandra\Timestamp(1_700_000_000, 5000),
                static fn() => new Value\Timestamp(1_700_000_000_005),
                1_700_000_000_005,
            ),
            'date' => new self(
                'date',
                static fn() => new Cassandra\Date(1_728_000_000),
                static fn() => new Value\Date(2_147_503_648),
                2_147_503_648,
                'Cassandra\Date(seconds=1728000000)',
            ),
            'time' => new self(
                'time',
                static fn() => new Cassandra\Time(1_000_000_007),
                static fn() => new Value\Time(1_000_000_007),
                1_000_000_007,
            ),
            'duration' => new self(
                'duration',
                static fn() => new Cassandra\Duration(1, 2, 3),
                static fn() => new Value\Duration($duration),
                $duration,
                '1mo2d3ns',
            ),
            'tuple' => new self(
                'tuple<int, text>',
                static fn() => Type::tuple(Type::int(), Type::text())->create(1, 'one'),
                static fn() => Value\Tuple::fromValue([1, 'one'], [Type::INT, Type::VARCHAR]),
                [1, 'one'],
            ),
            'user-type' => new self(
                'frozen<address>',
                static fn() => Type::userType('number', Type::int(), 'street', Type::text())->create(
                    'number',
                    12,
                    'street',
                    'Elm Street',
                ),
                static fn() => Value\UDT::fromValue($address, ['number' => Type::INT, 'street' => Type::VARCHAR]),
                $address,
            ),
        ];
    }

    public static function counter(): self
    {
        return new self('counter', static fn() => new Cassandra\Bigint(7), static fn() => new Value\Counter(7), 7);
    }

    public static function varint(string $digits): self
    {
        return new self(
            'varint',
            static fn() => new Cassandra\Varint($digits),
            static fn() => new Value\Varint($digits),
            $digits,
        );
    }

    public static function blob(string $bytes): self
    {
        return new self(
            'blob',
            static fn() => new Cassandra\Blob($bytes),
            static fn() => new Value\Blob($bytes),
            $bytes,
        );
    }

    /** @param string $kind `list`, `set` or `map` */
    public static function collection(string $kind, int $size): self
    {
        // In no order, so that a set has to be sorted.
        $numbers = array_map(static fn(int $index): int => ($index * 7919) % $size, range(1, $size));
        $type = $kind === 'map' ? 'frozen<map<text, int>>' : "frozen<{$kind}<int>>";
        if ($kind === 'list') {
            return new self(
                $type,
                static fn() => Type::collection(Type::int())->create(...$numbers),
                static fn() => Value\ListCollection::fromValue($numbers, Type::INT),
                $numbers,
            );
        }
        if ($kind === 'set') {
            return new self(
                $type,
                static fn() => Type::set(Type::int())->create(...$numbers),
                static fn() => Value\SetCollection::fromValue($numbers, Type::INT),
                $numbers,
            );
        }
        [$map, $entries] = [[], []];
        foreach ($numbers as $number) {
            $map["key{$number}"] = $number;
            array_push($entries, "key{$number}", $number);
        }

        return new self(
            $type,
            static fn() => Type::map(Type::text(), Type::int())->create(...$entries),
            static fn() => Value\MapCollection::fromValue($map, Type::VARCHAR, Type::INT),
            $map,
        );
    }

    /** The same, given to the client as a plain array. */
    public function asArray(): self
    {
        return self::plain($this->type, $this->plain);
    }
}
