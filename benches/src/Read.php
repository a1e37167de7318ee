<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Blob;
use Closure;

use function intdiv;
use function ord;
use function strlen;

/**
 * The loops that use a result. Each gives a sum that depends on every value it reads, so that no
 * client is fast by leaving work undone. All clients share them, and the dataset gives the right sum.
 */
final class Read
{
    public static function user(array $row): int
    {
        return (
            $row['id']
            + $row['age']
            + strlen($row['name'])
            + strlen($row['email'])
            + (int) $row['score']
            + (int) $row['active']
        );
    }

    public static function oneColumn(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['id'];
        }

        return $sum;
    }

    public static function plain(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
        }

        return $sum;
    }

    /** For clients that give a uuid and a decimal as strings, and a timestamp and a bigint as ints. */
    public static function rich(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner'][35]) + intdiv($row['created'], 1000) + $row['views'] + strlen($row['price']);
        }

        return $sum;
    }

    /** For clients that give the timestamp as a date-time instead. */
    public static function richDateTimes(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner'][35]) + $row['created']->getTimestamp() + $row['views'] + strlen($row['price']);
        }

        return $sum;
    }

    /** For clients that give those four as objects. */
    public static function richObjects(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner']->uuid()[35]) + $row['created']->time() + $row['views']->toInt();
            $sum += strlen((string) $row['price']);
        }

        return $sum;
    }

    /** @param iterable<PlainRow> $rows */
    public static function objects(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row->bucket + $row->id + strlen($row->name) + strlen($row->email);
            $sum += (int) $row->score + (int) $row->active;
        }

        return $sum;
    }

    /** As objects(), for clients that leave the making of them to the program. */
    public static function intoObjects(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $row = new PlainRow($row['bucket'], $row['id'], $row['name'], $row['email'], $row['score'], $row['active']);
            $sum += $row->bucket + $row->id + strlen($row->name) + strlen($row->email);
            $sum += (int) $row->score + (int) $row->active;
        }

        return $sum;
    }

    /** The loop for rows whose every value is like this one. It takes a number, the bytes, the elements or the string. */
    public static function valuesLike(mixed $example): Closure
    {
        return match (true) {
            is_iterable($example) => self::elements(...),
            $example instanceof Blob => self::blobs(...),
            is_string($example), is_object($example) => self::strings(...),
            default => self::numbers(...),
        };
    }

    /** A value in full, in words that are the same for a container and its array. */
    public static function text(mixed $value): string
    {
        if (!is_iterable($value)) {
            return $value instanceof Blob ? $value->toBinaryString() : (string) $value;
        }
        $elements = [];
        foreach ($value as $key => $element) {
            $elements[] = is_string($key) ? "{$key}={$element}" : (string) $element;
        }
        // The clients keep sets and maps in different orders.
        sort($elements, SORT_STRING);

        return implode(',', $elements);
    }

    public static function collections(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'];
            foreach ($row['tags'] as $tag) {
                $sum += strlen($tag);
            }
            foreach ($row['readings'] as $reading) {
                $sum += $reading;
            }
            foreach ($row['counts'] as $name => $count) {
                $sum += strlen($name) + $count;
            }
        }

        return $sum;
    }

    private static function numbers(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            foreach ($row as $value) {
                $sum += (int) $value + 1;
            }
        }

        return $sum;
    }

    private static function strings(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            foreach ($row as $value) {
                $sum += strlen((string) $value);
            }
        }

        return $sum;
    }

    private static function blobs(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            foreach ($row as $value) {
                $sum += strlen($value->toBinaryString());
            }
        }

        return $sum;
    }

    private static function elements(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            foreach ($row as $value) {
                foreach ($value as $element) {
                    $sum += (int) $element + 1;
                }
            }
        }

        return $sum;
    }
}
